"""Runs searches on a pool of workers, and keeps what they learn."""
