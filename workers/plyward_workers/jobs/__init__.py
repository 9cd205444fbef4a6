"""Kinds of job. Each says only how it is split, run and merged."""
