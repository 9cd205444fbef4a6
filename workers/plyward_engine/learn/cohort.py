"""Many games played in step, one ply at a time, and the examples that they give."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.encoding import Encoding
from plyward_engine.games.game import Game
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import I16, I32, U8, Span
from plyward_engine.resumable import UNLIMITED, Search, Steps, StopReason
from plyward_engine.search.grove import Grove
from plyward_engine.search.puct import copies, puct_tree
from plyward_engine.search.tree import Guess, Node

_FADE = 0.9
"""TD(lambda): a value is this much the next ply's, and for the rest its own search's."""
_DECIDED, _KEPT_IF_DECIDED = 0.96, 0.25


def example_type(encoding: Encoding) -> np.dtype[np.void]:
    """All is for the side to move. `ending` is 1 where it has a stone at last, -1 for the other."""
    return np.dtype(
        [
            ("planes", "u1", (encoding.planes, encoding.cells)),
            ("policy", "f2", encoding.slots),
            ("ending", "i1", encoding.cells),
            ("value", "f4"),
        ]
    )


@dataclass(frozen=True)
class Harvest:
    examples: NDArray[np.void]
    patterns: NDArray[np.float64]
    """[offered or chosen, pattern]."""
    results: NDArray[np.float32]
    """Of each game, for the side that began it, from -1 to 1."""


class Thought(NamedTuple):
    """A row for each game. Columns are the children of its root."""

    policies: NDArray[Any]
    values: NDArray[Any]
    is_proven: NDArray[np.bool_]
    choices: NDArray[Any]


class Cohort(Search[Harvest]):
    """Games begin with some random moves, so that they differ. An iteration is one batch."""

    def __init__(self, initial: Game, games: int, seed: int, simulations: int = 0) -> None:
        super().__init__(UNLIMITED)
        encoding = initial.encoding()
        assert encoding
        self._encoding, self._random = encoding, np.random.default_rng(seed % 2**64)
        room = games * ((simulations + 2) * encoding.slots + initial.MOST_MOVES)
        nodes, guesses = Span.zeros(Node, room), Span.zeros(Guess, room)
        self._grove = Grove.of(copies(initial, games), encoding, nodes, guesses, 1)
        self._grove.patterns = Span.zeros(I32, games * encoding.slots * bool(encoding.patterns))
        self._tree, self._game = puct_tree(initial, seed), type(initial)
        self._playing = np.arange(games)
        self._random_plies = self._random.exponential(encoding.cells / 8, games).astype(int)
        self._random_plies[::2] //= 4
        self._results = np.zeros(games, np.float32)
        self._endings = np.zeros((games, encoding.cells), np.int8)
        self._patterns = np.zeros((2, encoding.patterns))
        self._plies: list[tuple[NDArray[np.int64], NDArray[np.void], NDArray[np.float64]]] = []
        self._examples = np.zeros(0, example_type(encoding))
        self._steps_taken = 0

    @property
    def iterations(self) -> int:
        return self._steps_taken

    def report(self) -> Harvest:
        return Harvest(self._examples, self._patterns, self._results)

    @abstractmethod
    def _think(self, ply: int) -> Steps[Thought]:
        """The trees have just been planted."""

    def _pause(self) -> Steps[None]:
        self._steps_taken += 1
        if self._steps_taken >= self._pause_at:
            yield

    def _children(self, span: Span[Any]) -> NDArray[np.void]:
        """Of `nodes` or `guesses`. A row runs on past its root's children; see `_is_child`."""
        plots = span.array.reshape(-1, self._grove.capacity)[: len(self._playing)]
        return plots[:, 1 : 1 + self._encoding.slots]

    def _roots(self) -> NDArray[np.void]:
        return self._grove.nodes.array[:: self._grove.capacity][: len(self._playing)]

    def _is_child(self) -> NDArray[np.bool_]:
        counts: NDArray[np.int16] = self._roots()["child_count"]
        return np.arange(self._encoding.slots) < counts[:, None]

    def _run(self) -> Steps[StopReason]:
        last_ply = 2 * self._encoding.cells
        for ply in range(last_ply + 1):
            self._grove.plant(self._tree, Span.zeros(I16, 0))
            examples = np.zeros(len(self._playing), self._examples.dtype)
            examples["planes"] = self._grove.batch(self._encoding)
            thought = yield from self._think(ply)
            is_random = ply < self._random_plies[self._playing]
            self._record(examples, thought, is_random)
            results = self._play(np.where(is_random, self._any_move(), thought.choices))
            is_open = results == UNDECIDED
            values = np.where(is_open, -thought.values, np.sign(results))
            self._retire(~is_open | (ply == last_ply), values, (-1) ** (ply + 1))
            if not len(self._playing):
                break
        self._examples = yield from self._labelled()
        return StopReason.CONVERGED

    def _any_move(self) -> NDArray[np.int64]:
        """Not a pass, if there is another."""
        guesses = self._children(self._grove.guesses)
        merits = self._random.random(guesses.shape) + (guesses["slot"] < self._encoding.cells)
        choices: NDArray[np.int64] = (merits * self._is_child()).argmax(1)
        return choices

    def _record(self, examples: NDArray[np.void], thought: Thought, is_random: Any) -> None:
        rows, columns = self._is_child().nonzero()
        shares, slots = thought.policies[rows, columns], self._children(self._grove.guesses)["slot"]
        examples["policy"][rows, slots[rows, columns]], examples["value"] = shares, thought.values
        self._plies.append((self._playing, examples, _FADE * ~(is_random | thought.is_proven)))
        if self._encoding.patterns:
            patterns = self._grove.patterns.array.reshape(-1, self._encoding.slots)[rows, columns]
            counts = (patterns >= 0) & (np.abs(thought.values[rows]) < _DECIDED)
            np.add.at(self._patterns[0], patterns[counts], 1.0)
            np.add.at(self._patterns[1], patterns[counts], shares[counts].astype(float))

    def _play(self, choices: NDArray[np.int64]) -> NDArray[np.int32]:
        moves = self._children(self._grove.nodes)["move"][np.arange(len(choices)), choices]
        results = Span.zeros(I32, len(moves))
        self._grove.play(Span.of(I16, moves), results)
        return results.array

    def _retire(self, is_over: NDArray[np.bool_], values: NDArray[Any], sign: int) -> None:
        """`values` are for the side to move, and `sign` is 1 if that side began the game."""
        roots, encoding = self._grove.roots, self._encoding
        for row in np.flatnonzero(is_over).tolist():
            planes = Span.zeros(U8, encoding.planes * encoding.cells)
            roots.at(row).encode(planes)
            own, other = planes.array.reshape(encoding.planes, -1)[:2].view(np.int8)
            game = self._playing[row]
            self._results[game], self._endings[game] = sign * values[row], sign * (own - other)
        if is_over.any():
            kept = roots.array.view(f"V{roots.array.itemsize}")[~is_over]
            self._grove.roots, self._playing = Span.over(self._game, kept), self._playing[~is_over]

    def _labelled(self) -> Steps[NDArray[np.void]]:
        later, kept = self._results.copy(), []
        for ply, (games, examples, fades) in reversed(list(enumerate(self._plies))):
            sign, searched = (-1) ** ply, examples["value"].copy()
            later[games] = fades * later[games] + (1 - fades) * sign * searched
            examples["value"], examples["ending"] = sign * later[games], sign * self._endings[games]
            is_dull = np.abs(searched) > _DECIDED
            kept.append(examples[~is_dull | (self._random.random(len(games)) < _KEPT_IF_DECIDED)])
            yield from self._pause()
        return np.concatenate(kept)
