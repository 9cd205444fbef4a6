"""Plyward as an engine for other programs (UCI and GTP), and matches against theirs."""
