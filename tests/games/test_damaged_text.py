"""Every reader either refuses a damaged text with InputError, or gives a playable position."""

import random

import pytest

from plyward_engine.errors import InputError
from plyward_engine.games.position import after, legal_moves
from tests.damage import damaged_text
from tests.engine.support import position

SAMPLES = [
    ("chess", "r3k2r/1P6/8/3pP3/8/2N3N1/8/R3K2R w KQkq d6 0 1"),
    ("chess", '[FEN "4k3/8/8/8/8/8/4P3/4K3 w"]\n1. e4 {x} (1. e3) Kd7 2. Ke2 *'),
    ("connect4", "......./" * 4 + "..XO.../.OXXO.."),
    ("go", "(;GM[1]SZ[9]KM[6.5]HA[2]AB[cc:cd]PL[W];W[ee];B[](;W[tt])(;W[aa]))"),
    ("mnk", "XO../.X../..O."),
    ("othello", "-" * 27 + "OX------XO" + "-" * 27 + " X;"),
]


@pytest.mark.parametrize(("game", "sample"), SAMPLES, ids=[game for game, _ in SAMPLES])
def test_damaged_text(game, sample):
    choose, accepted = random.Random(0), 0
    for _ in range(2000):
        try:
            state = position(game, start=damaged_text(choose, sample))
        except InputError as fault:
            assert "invalid literal" not in fault.cause  # noqa: PT017
            continue
        accepted += 1
        assert all(after(state, move).rows() for move in legal_moves(state)[:3])
    assert 0 < accepted < 2000
