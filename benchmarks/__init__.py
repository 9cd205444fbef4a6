"""Plyward beside its peers. Run `python3 start.py bench`."""
