import random

from plyward_engine.games.position import after, legal_moves, replay
from plyward_engine.games.registry import find_game


def position(name, /, moves=(), start="", **rules):
    moves = moves.split() if " " in moves else moves
    rules = {name: str(value) for name, value in rules.items()}
    return replay(find_game(name), start, moves, rules).state


def names(state):
    return {state.move_name(move) for move in legal_moves(state)}


def random_positions(game, count, plies, seed=0, **rules):
    """Unfinished positions, each after a number of random moves from the range `plies`."""
    choose, initial = random.Random(seed), position(game, **rules)
    while count:
        state = initial
        for _ in range(choose.choice(plies)):
            moves = legal_moves(state)
            children = (after(state, move) for move in choose.sample(moves, len(moves)))
            if not (state := next(filter(legal_moves, children), None)):
                break
        else:
            count -= 1
            yield state
