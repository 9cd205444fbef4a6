"""What `--plot` draws. Needs the extra `plot`."""
