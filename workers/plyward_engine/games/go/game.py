"""Go as a game to search: the board, with its notation and hints."""

import re
from collections.abc import Sequence
from typing import Self

from plyward_engine.games.encoding import Encoding, Symmetry
from plyward_engine.games.go import planes, priors, rollouts
from plyward_engine.games.go.board import (
    BLACK,
    EMPTY,
    LARGEST_SIZE,
    MOST_PLIES,
    PASS,
    VALUE_OF_A_POINT,
    WHITE,
    Board,
)
from plyward_engine.games.go.scoring import count_area
from plyward_engine.games.go.sgf import Place, Record, annotate_sgf, blank_sgf, read_sgf
from plyward_engine.games.hints import ANY_MOVE, Rollout
from plyward_engine.games.position import play_named
from plyward_engine.games.records import Note, Ply
from plyward_engine.games.rules import Rules
from plyward_engine.games.values import by_margin, margin_of
from plyward_engine.native import U8, Span, kernel
from plyward_engine.native.random import draw

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ?"
SMALLEST_SIZE = 5

_KO_RULES = ("simple", "positional", "situational")


def handicap_places(size: int, stones: int) -> list[Place]:
    """GTP's fixed placement. Raises ValueError if the board has no room for it."""
    most = 0 if size < 7 else 9 if size % 2 and size > 7 else 4
    if stones == 1 or stones > most:
        raise ValueError(f"a board of size {size} takes 0, or from 2 to {most} stones")
    near, middle = 3 if size >= 13 else 2, size // 2
    far = size - 1 - near
    corners = [(far, near), (near, far), (near, near), (far, far)]
    sides = [(middle, near), (middle, far), (far, middle), (near, middle)]
    if stones > 4 and stones % 2:
        return [*(corners + sides)[: stones - 1], (middle, middle)]
    return (corners + sides)[:stones]


class Go(Board):
    NAME = "go"
    MOST_MOVES = LARGEST_SIZE**2 + 1
    NOTATION = (
        "A move is a GTP vertex (D4, with no column I) or pass. A start is SGF. "
        "Rules: size, komi, handicap, ko (simple, positional or situational)."
    )
    EVALUATION_SCALE = 10.0 * VALUE_OF_A_POINT
    RAVE = True

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Self:
        return cls.set_up_record(start, rules, None)

    @classmethod
    def set_up_record(cls, start: str, rules: Rules, plies: list[Ply] | None) -> Self:
        record = read_sgf(start) if start else Record()
        if not SMALLEST_SIZE <= record.size <= LARGEST_SIZE:
            raise ValueError(f"a board of size {record.size} is not supported; use 5 to 19")
        size = rules.whole("size", record.size, SMALLEST_SIZE, LARGEST_SIZE)
        handicap = rules.whole("handicap", 0, 0, 9)
        if start and (size != record.size or handicap):
            raise rules.fault("handicap" if handicap else "size", "the record sets its own")
        usual_komi = 0.5 if handicap or record.handicap > 1 else 7.5
        komi = usual_komi if record.komi is None else round(2 * record.komi) / 2
        board = cls.blank(size)
        board.komi = int(2 * rules.number("komi", komi, -400, 400, 0.5))
        usual_ko = "simple" if record.has_simple_ko else "positional"
        board.ko_rule = _KO_RULES.index(rules.choice("ko", usual_ko, _KO_RULES))
        try:
            board = board._with_stones(dict.fromkeys(handicap_places(size, handicap), BLACK))
        except ValueError as fault:
            raise rules.fault("handicap", str(fault)) from None
        board.colour = WHITE if handicap else BLACK
        return board._following(record, plies)

    def annotate(self, start: str, rules: Rules, notes: Sequence[Note]) -> str:
        if not start:
            places = handicap_places(self.size, rules.whole("handicap", 0, 0, 9))
            start = blank_sgf(self.size, self.komi / 2, places)
        return annotate_sgf(start, notes, self._place)

    def rows(self) -> list[str]:
        firsts = range(self.stride + 1, self.stride * self.stride, self.stride)
        return [
            "".join(".XO"[colour] for colour in self.colours[at : at + self.size]) for at in firsts
        ]

    def labels(self) -> tuple[list[str], list[str]]:
        return list(COLUMNS[: self.size]), [str(row) for row in range(self.size, 0, -1)]

    def player(self) -> int:
        return self.colour - BLACK

    def move_name(self, move: int) -> str:
        row, column = divmod(move, self.stride)
        return "pass" if move == PASS else f"{COLUMNS[column - 1]}{self.stride - row}"

    def read_move(self, name: str) -> int:
        if self.plies >= MOST_PLIES:
            raise ValueError(f"a game may last {MOST_PLIES:,} moves")
        if name.lower() == "pass":
            return PASS
        found = re.fullmatch(rf"([{COLUMNS[: self.size]}])([1-9][0-9]?)", name.upper())
        if not found or int(found[2]) > self.size:
            raise ValueError(
                f"a move is a point from A1 to {COLUMNS[self.size - 1]}{self.size}, or pass"
            )
        point = self._point((self.size - int(found[2]), COLUMNS.index(found[1])))
        if self.colours[point] != EMPTY:
            raise ValueError("that point is taken")
        if not self.is_playable(point):
            raise ValueError("it retakes a ko at once" if point == self.ko else "it is suicide")
        if self.repeats_position(point):
            raise ValueError(f"it repeats a position, against {_KO_RULES[self.ko_rule]} superko")
        return point

    def may_play_on(self) -> bool:
        """Players who disagree about dead stones resume."""
        return True

    def verdict(self) -> int:
        lead = int(2 * count_area(self).black_lead)
        return by_margin(lead if self.colour == BLACK else -lead)

    def dead_stones(self) -> list[str]:
        return [self.move_name(stone) for stone in count_area(self).dead_stones]

    def estimated_score(self, value: int) -> float:
        return round(2 * value / VALUE_OF_A_POINT) / 2

    def proven_score(self, value: int, *, is_exact: bool) -> float | None:
        return margin_of(value) / 2

    def rehearse(self) -> None:
        self.set_up("(;SZ[5]AB[aa];W[bb])", Rules()).verdict()

    def prefers_monte_carlo(self) -> bool:
        return True

    def obvious_move(self) -> int:
        """Pass when nothing is left to play for. Rollouts cannot tell: every move then wins."""
        may_be_over = self.passes or 3 * self.empty_count < 2 * self.size**2
        return PASS if may_be_over and count_area(self).is_settled else ANY_MOVE

    @kernel
    def random_rollout(self, rollout: Rollout) -> int:
        return rollouts.play_out(self, rollout, False)

    @kernel
    def guided_rollout(self, rollout: Rollout) -> int:
        return rollouts.play_out(self, rollout, True)

    @kernel
    def prior(self, move: int) -> int:
        return priors.prior(self, move)

    def encoding(self) -> Encoding:
        rules = f"komi {self.komi / 2:g}"
        return Encoding(planes.PLANES, self.size, self.size, Symmetry.ALL, rules, rollouts.PATTERNS)

    @kernel
    def encode(self, cells: Span[U8]) -> None:
        planes.encode(self, cells)

    @kernel
    def slot(self, move: int) -> int:
        return planes.slot_of(self, move)

    @kernel
    def pattern(self, move: int) -> int:
        return rollouts.pattern_of(self, move)

    def _place(self, move: int) -> Place | None:
        return None if move == PASS else (move // self.stride - 1, move % self.stride - 1)

    def _point(self, place: Place) -> int:
        return (place[0] + 1) * self.stride + place[1] + 1

    def _following(self, record: Record, plies: list[Ply] | None) -> Self:
        """Moves of a record need not alternate: handicap stones are often written as moves."""
        board, number = self, 0
        for event in record.events:
            colour = {"B": BLACK, "W": WHITE, "E": EMPTY}[event.property[-1]]
            if event.property.startswith("A"):
                board = board._with_stones({place: colour for place in event.places if place})
                board.colour = WHITE if record.handicap > 1 and not number else board.colour
                continue
            if colour != board.colour:
                board.colour, board.ko = colour, 0
            for place in event.places:
                number += 1
                name = f"{COLUMNS[place[1]]}{board.size - place[0]}" if place else "pass"
                play_named(board, name, number, plies)
        return board

    def _with_stones(self, changes: dict[Place, int]) -> Self:
        """A new board, with no history."""
        if not changes:
            return self
        if any(max(place) >= self.size for place in changes):
            raise ValueError("a stone is set up off the board")
        stones = {
            point: colour for point, colour in enumerate(self.colours) if colour in (BLACK, WHITE)
        }
        stones |= {self._point(place): colour for place, colour in changes.items()}
        stones = {point: colour for point, colour in stones.items() if colour != EMPTY}
        board = self.blank(self.size)
        board.komi, board.ko_rule, board.colour = self.komi, self.ko_rule, self.colour
        for point, colour in stones.items():
            board.put_stone(point, colour)
            board.hash ^= draw(colour, point)
        for point in stones:
            if not (board.colours[point] and board.liberties[board.chains[point]]):
                raise ValueError(f"the stone set up at {board.move_name(point)} has no liberty")
        return board
