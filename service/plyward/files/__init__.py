"""Readers of the files that the command line takes. A fault names the file and its line."""
