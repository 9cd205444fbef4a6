"""The early and the late weight of each feature. Written by tools/tune_othello.py."""

WEIGHTS = {
    "square": [
        (269, 7), (22, 14), (13, -3), (-12, 12),
        (24, 22), (-23, 11), (-13, 6), (2, 2),
        (-6, 9), (-8, 0),
    ],
    "mobility": [(-3, 21)],
    "few_moves": [(-16, 3)],
    "openings": [(6, 0)],
    "frontier": [(0, -16)],
    "beside_empty_corner": [(-59, 2), (-209, 5)],
    "stable_edge": [(1, 11)],
    "corner_move": [(45, 29)],
    "safe_mobility": [(1, 3)],
    "edge_gap": [(-12, -23)],
    "solid_edge": [(18, -8)],
    "parity": [(5, 24)],
    "tempo": [(-34, -22)],
}  # fmt: skip
