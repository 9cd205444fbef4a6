import io

import numpy as np
import pytest

from plyward_engine.conformance import finish
from plyward_engine.errors import InputError
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import DRAW, LOSS, UNDECIDED
from plyward_engine.native import I16, Span, kernel
from plyward_engine.resumable import StopReason
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.table import Table
from tests.engine.support import names, position

SHUFFLE = "Nf3 Nf6 Ng1 Ng8 "


@kernel
def perft(states, moves, left, depth):
    """Leaves at a depth of at least 1, by the rules of movement alone."""
    leaves, ply = 0, 0
    left[0] = states[0].legal_moves(moves)
    while ply >= 0:
        if ply + 1 == depth or not left[ply]:
            leaves, ply = leaves + left[ply], ply - 1
        else:
            left[ply] -= 1
            states[ply + 1] = states[ply]
            states[ply + 1].play(moves[256 * ply + left[ply]])
            ply += 1
            left[ply] = states[ply].legal_moves(moves[256 * ply :])
    return leaves


def test_the_perft_suite(data):
    lines = (data / "chess/perftsuite.epd").read_text().splitlines()
    for fen, *counts in (line.split(";") for line in lines if line.strip()):
        state = position("chess", start=fen)
        states, moves, left = Span.zeros(type(state), 8), Span.zeros(I16, 2048), Span.zeros(I16, 8)
        states.array[:1] = np.frombuffer(state, states.array.dtype)
        for depth, leaves in map(str.split, counts):
            assert perft(states, moves, left, int(depth[1:])) == int(leaves), fen


def search(state, table=None, nodes=3_000_000):
    running = AlphaBeta(state, table or Table.of_size(1 << 22), nodes)
    return finish(running).candidates[0], running.stop_reason


def test_mates_in_two_are_proven(data):
    chess = pytest.importorskip("chess")
    for fen in (data / "chess/mate2.fen").read_text().splitlines():
        best, reason = search(state := position("chess", start=fen))
        assert (reason, best.evaluation.outcome) == (StopReason.SOLVED, 1), fen
        assert best.evaluation.plies_to_end <= 3
        board = chess.Board(fen)
        for move in best.line:
            board.push_uci(state.move_name(move))
        assert board.is_checkmate(), fen


@pytest.mark.parametrize("clocks", [(0, 99), (99, 0)])
def test_the_table_never_carries_a_result_across_the_fifty_move_rule(clocks):
    table = Table.of_size(1 << 22)
    for clock in clocks:
        best, _ = search(position("chess", start=f"7k/8/5K2/8/8/8/8/R7 w - - {clock} 80"), table)
        expected = (0, None, 0) if clock else (1, 3, 29_997)
        assert (
            best.evaluation.outcome,
            best.evaluation.plies_to_end,
            best.evaluation.score,
        ) == expected


def test_the_table_never_carries_a_mate_across_a_repetition():
    """The position after Kf7 has stood twice, so a third time is a draw and not a step to mate."""
    table, start = Table.of_size(1 << 22), "7k/8/5K2/8/8/8/8/R7 w - - 0 1"
    fresh, _ = search(position("chess", start=start), table)
    state = position("chess", "Kf7 Kh7 Kf6 Kh8 Kf7 Kh7 Ke6 Kh8 Kf6 Kg8 Ke6 Kh8", start)
    assert fresh.evaluation.plies_to_end == 3
    assert after(state, state.read_move("Kf7")).result() == DRAW
    assert state.move_name(search(state, table)[0].move) != "e6f7"


def test_a_mate_among_several_candidates_gets_its_distance():
    state = position("chess", start="7k/8/5K2/8/8/8/8/R7 w - - 0 80")
    candidates = finish(AlphaBeta(state, Table.of_size(1 << 22), 500_000, top_k=20)).candidates
    assert candidates[0].evaluation.plies_to_end == 3


def test_endings():
    assert position("chess", start="8/8/8/6pp/8/4k1PP/8/r3K3 w - - 12 53").result() == LOSS
    assert position("chess", start="7k/5Q2/6K1/8/8/8/8/8 b - - 0 1").result() == DRAW
    assert position("chess", SHUFFLE).result() == UNDECIDED
    assert position("chess", SHUFFLE * 2).result() == DRAW
    assert position("chess", SHUFFLE * 60 + "e4").result() == UNDECIDED  # nobody claimed it
    assert position("chess", ["Ra8#"], "7k/8/6K1/8/8/8/8/R7 w - - 99 80").result() == LOSS


@pytest.mark.parametrize(
    "fen",
    [
        "4k3/8/8/8/8/8/4P3/4K3 w",
        "4k3/8/8/8/8/8/4P3/4K3 W KQkq e6 -3 0",
        '\ufeff 4k3/8/8/8/8/8/4P3/4K3  w - - bm e4; id "x";\r\n',
    ],
)
def test_harmless_oddities_in_a_fen(fen):
    assert bytes(position("chess", start=fen)) == bytes(
        position("chess", start="4k3/8/8/8/8/8/4P3/4K3 w - - 0 1")
    )


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("4k3/8/8/8/8/8/4R3/4K3 w - - 0 1", "Black is in check but is not to move"),
        ("8/8/8/8/8/8/8/4K3 w - - 0 1", "Black has 0 kings"),
        ("4k3/8/8/8/8/8/8/P3K3 w - - 0 1", "first or last rank"),
        ("4k3/8/8/8/8/QQQQQ3/QQQQQ3/K7 b - - 0 1", "too many"),
        ("4k3/8/8/8/8/8/4K3 w", "8 ranks"),
        ("4k4/8/8/8/8/8/8/4K3 w", "rank 8 has 9 squares"),
        ("4k3/8/8/8/8/8/8/4K2R w Hh - 0 1", "Chess960 is not supported"),
        ('[Variant "Atomic"]\n\n1. e4 *', "'Atomic' is not supported"),
        ("1. e4 e5 2. Ke3 Nc6", "move 3, 'Ke3', is illegal"),
        ("hello", "move 1, 'hello', is illegal"),
        ("1. e4 e5 2. Zf3", "move 3, 'Zf3', is illegal"),
        ("1. e4 -- 2. d4", "move 2, '--', is illegal"),
        ("1. e4 {open e5", "move 2, '{open e5', is illegal"),
        ("1. e4 (1. d4 e5", "do not match"),
        ("4k3/8/8/8/8/8/8/4K3 w\n4k3/8/8/8/8/8/8/4K3 b", "more than one FEN"),
        pytest.param(SHUFFLE * 501, "the limit is 2,000", id="too long"),
    ],
)
def test_refusals(start, cause):
    with pytest.raises(InputError, match=cause):
        position("chess", start=start)


@pytest.mark.parametrize(
    "pgn",
    [
        "1.e4 e5 2.nf3",
        "1 e4, e5 2 Nf3!? +- $1 1-0",
        'My game\r\r[event "The "big" one"]\r%note\r1. e4 ; a note\r1... e5 {a (b} 2. Nf3 *',
        "1. e4 (1. d4 (1. c4 *) d5) e5 2. Nf3 * 1. d4",
    ],
)
def test_pgn_as_people_type_it(pgn):
    assert bytes(position("chess", start=pgn)) == bytes(position("chess", "e4 e5 Nf3"))


def test_move_notation():
    state = position("chess", start="r3k2r/1P6/8/3pP3/8/2N3N1/8/R3K2R w KQkq d6 0 1")
    written = {"O-O": "e1g1", "0-0-0": "e1c1", "exd6 e.p.": "e5d6", "bxa8=Q+": "b7a8q"}
    written |= {"b8n": "b7b8n", "Nce4!?": "c3e4", "Ng3-e4": "g3e4", "E1G1": "e1g1", "nxd5": "c3d5"}
    assert {name: state.move_name(state.read_move(name)) for name in written} == written
    assert set(written.values()) <= names(state)
    with pytest.raises(ValueError, match="could be c3e4 or g3e4"):
        state.read_move("Ne4")


def test_every_game_of_every_pgn_loads_as_it_is(data):
    pgn, loaded = pytest.importorskip("chess.pgn"), 0
    for path in (data / "chess/pgn").glob("*.pgn"):
        text = path.read_text(encoding="utf-8")
        file = io.StringIO(text)
        for number, game in enumerate(iter(lambda file=file: pgn.read_game(file), None), 1):
            state, board = position("chess", start=text, game=number), game.end().board()
            assert state.rows() == str(board).replace(" ", "").split()
            assert len(legal_moves(state)) in (0, board.legal_moves.count())
            loaded += 1
    assert loaded > 10
