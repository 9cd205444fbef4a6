"""Fixtures, and skips for what a bare machine lacks. In CI a skip is a failure."""

import os
import shutil

import pytest

from plyward_workers import warm_up
from plyward_workers.precompile import precompile
from tests.harness import DATA, Redis, Server


def pytest_sessionstart(session):
    precompile(warm_up.kernel_sets())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"nothing may be skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"no reference data at {DATA}; set PLYWARD_DATA")
    return DATA


@pytest.fixture(scope="session")
def needs():
    def check(*programs):
        for program in programs:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")

    return check


@pytest.fixture
def redis(needs):
    needs("redis-server")
    with Redis() as process:
        yield process


@pytest.fixture(scope="session")
def server():
    """A server with default settings and two workers. Tests must leave it healthy."""
    with Server("--workers=2") as process:
        yield process


@pytest.fixture(scope="session")
def client(server):
    return server.client
