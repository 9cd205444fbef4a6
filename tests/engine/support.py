import random

from plyward_engine.games.position import after, legal_moves


def finish(search, slice_size=100_000):
    while not search.stop_reason:
        search.advance(slice_size)
    return search.report()


def random_positions(game, count, plies, seed=0):
    """Unfinished positions, each after a number of random moves from the range `plies`."""
    choose = random.Random(seed)
    while count:
        state = game.set_up("", {})
        for _ in range(choose.choice(plies)):
            going_on = [m for m in legal_moves(state) if legal_moves(after(state, m))]
            if not going_on:
                break
            state = after(state, choose.choice(going_on))
        else:
            count -= 1
            yield state
