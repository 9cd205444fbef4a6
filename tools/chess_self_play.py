"""Quick games of chess against itself, as examples for `train_chess.py`."""

import math
import time
from typing import Annotated

import numpy as np

from plyward_engine.games.chess.evaluation import SCALE, feature_at
from plyward_engine.games.chess.game import Chess
from plyward_engine.games.chess.network import BIAS, stage_of
from plyward_engine.games.hints import URGENT
from plyward_engine.games.position import replay
from plyward_engine.games.values import DRAW, HUNCH, UNDECIDED, WIN
from plyward_engine.native import F32, I16, Span, Struct, kernel, subroutine
from plyward_engine.native.bits import count_ones, lowest_one, without_lowest
from plyward_engine.native.random import Random
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.prober import Prober
from plyward_engine.search.table import Table

LONGEST_GAME = 320
FADE = 0.85
"""Lambda: a label is this much the next one's, and for the rest its own search's value."""
DISCOUNT = 0.999
"""For each ply, so that a won ending still shows the way to mate."""
DECIDED = 3.2 * SCALE
"""Most games stop when one side has led by this much for a few plies."""


class Example(Struct):
    features: Annotated[Span[I16], 64]  # 32 for the mover's view, 32 for the other; BIAS if unused
    label: F32  # the mover's expected score, from -1 to 1
    stage: I16  # -1 if the position is not quiet, and so nothing for an evaluation to judge
    was_random: I16  # the move that followed


def self_play(seconds, nodes, seed):
    """The examples of the games played in this time, with about so many nodes for a move."""
    initial, table, random = replay(Chess).state, Table.of_size(1 << 19), Random(seed)
    search = Prober(initial, table, initial.selection(), variant=0, foresight=True).kernel
    examples, moves = Span.zeros(Example, LONGEST_GAME), Span.zeros(I16, Chess.MOST_MOVES)
    games, deadline = [], time.thread_time() + seconds
    while not games or time.thread_time() < deadline:
        table.clear()
        count = play(search, Chess.from_buffer_copy(initial), random, nodes, moves, examples)
        games.append(examples.array[:count][examples.array["stage"][:count] >= 0])
    return np.concatenate(games)


@kernel
def play(search, state, random, nodes, moves, examples):
    """One game from a random opening, labelled by TD(lambda). Returns its length."""
    for _ in range(4 + random.below(7)):
        if state.result() == UNDECIDED:
            state.play(moves[random.below(state.legal_moves(moves))])
    count, decided, patience = 0, 0, 6 if random.below(5) else LONGEST_GAME
    while state.result() == UNDECIDED and count < LONGEST_GAME and decided < patience:
        value, move = think(search, state, nodes, moves[:0])
        example = examples[count]
        describe(state, example)
        if state.is_threatened() or state.priority(move) >= URGENT or abs(value) > HUNCH:
            example.stage = -1
        example.label, example.was_random = math.tanh(value / (2 * SCALE)), not random.below(150)
        state.play(moves[random.below(state.legal_moves(moves))] if example.was_random else move)
        count, decided = count + 1, decided + 1 if abs(value) > DECIDED else 0
    is_over = state.result() != UNDECIDED
    later = 0.0 if state.result() == DRAW else -1.0
    for ply in range(count - 1, -1, -1):
        example = examples[ply]
        fade = 0.0 if example.was_random or (ply == count - 1 and not is_over) else FADE
        later = example.label = DISCOUNT * (fade * -later + (1 - fade) * example.label)
    return count


@subroutine
def think(search, state, nodes, no_moves):
    """Deepen until the nodes are spent. The last depth is finished."""
    enough, depth, value = search.nodes + nodes, 0, 0
    search.states[0] = state
    while search.nodes < enough and depth < 20 and abs(value) < HUNCH:
        depth += 1
        search.begin(no_moves, depth, -WIN, WIN)
        value = search.resume(UNLIMITED, False)
    return value, search.frames[0].best_move


@kernel
def describe(state, example):
    example.stage, waiting = stage_of(count_ones(state.occupied())), state.occupied()
    for index in range(32):
        for view in range(2):
            feature = feature_at(state, state.side ^ view, lowest_one(waiting) & 63)
            example.features[32 * view + index] = feature if waiting else BIAS
        waiting = without_lowest(waiting)
