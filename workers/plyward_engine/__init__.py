"""Compiled searches and their plain-Python fronts. Nothing here knows of gRPC, Ray or Redis."""
