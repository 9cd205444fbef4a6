"""Shortest paths: one A* over grids, graphs and the number line, and IDA* for puzzles."""
