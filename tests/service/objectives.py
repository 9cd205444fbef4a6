"""Objectives that the tests register."""

import time


def bowl(point):
    return float(((point - [1, 2, 3]) ** 2).sum())


def slow(point):
    time.sleep(2)
    return point[0]


def broken(point):
    raise RuntimeError("a secret")
