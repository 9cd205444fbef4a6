import numpy as np
import pytest

from tools import tune


@pytest.mark.parametrize("game", tune.GAMES)
def test_a_fit_to_self_play_recovers_the_weights_that_made_its_labels(game):
    weights, _, _, scale = tune.GAMES[game]
    rows, labels = tune.self_play(game, seconds=1)
    true = np.array([pair for group in weights.WEIGHTS.values() for pair in group], float).T.ravel()
    assert len(rows) == len(labels) > 0
    rows, noise = np.tile(rows, (100, 1)), np.random.default_rng(0).normal(0, 3, true.shape)
    fitted = tune.fit(rows, tune.chance(rows @ true, scale), true + noise, scale)
    assert np.std(rows @ (fitted - true)) < np.std(rows @ noise) / 3
