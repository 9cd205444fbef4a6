import numpy as np

from plyward_engine.conformance import random_game
from plyward_engine.games.chess import network
from plyward_engine.games.chess.evaluation import SCALE
from plyward_engine.games.chess.game import Chess
from plyward_engine.games.position import replay
from plyward_engine.native import Span
from tools import chess_fit, chess_self_play, train_chess, tune_othello


def test_a_fit_to_othello_self_play_recovers_the_weights_that_made_its_labels():
    rows, labels = tune_othello.self_play(seconds=1)
    true = tune_othello.current_weights()
    assert len(rows) == len(labels) > 0
    rows, noise = np.tile(rows, (100, 1)), np.random.default_rng(0).normal(0, 3, true.shape)
    fitted = tune_othello.fit(rows, tune_othello.chance(rows @ true), true + noise)
    assert np.std(rows @ (fitted - true)) < np.std(rows @ noise) / 3


def log_odds(weights, examples):
    """The network's definition, in floats and from scratch."""
    inputs, outputs, offsets = (weights[name] / unit for name, unit in chess_fit.UNITS.items())
    features = examples["features"].reshape(-1, 2, 32)
    sums = inputs[network.BIAS] + (inputs[features] * (features != network.BIAS)[..., None]).sum(2)
    levels = sums.clip(0, 1).reshape(len(examples), -1) ** 2
    return (levels * outputs[examples["stage"]]).sum(1) + offsets[examples["stage"]]


def test_the_updated_chess_network_agrees_with_its_definition():
    examples, values = Span.zeros(chess_self_play.Example, 2000), []
    for seed in range(10):
        for ply, (state, _) in enumerate(random_game(replay(Chess).state, seed)):
            if state.clock <= 20 and ply < 200 and (ply + seed) % 5 < 3:  # some moves go unseen
                chess_self_play.describe(state, examples.at(len(values)))
                values.append(state.evaluate())
    expected = SCALE * log_odds(np.load(network.DATA_FILES[0]), examples.array[: len(values)])
    assert len(values) > 500
    assert np.abs(expected - np.array(values)).max() < 1.01


def test_chess_training_fits_its_own_games():
    try:
        *_, (weights, _) = train_chess.train(4, cores=1, rounds=8)
        rows = chess_self_play.self_play(0.5, 20, seed=1)
    finally:
        network.NETWORK.set_weights(dict(np.load(network.DATA_FILES[0])))
    assert np.corrcoef(np.tanh(log_odds(weights, rows) / 2), rows["label"])[0, 1] > 0.5
