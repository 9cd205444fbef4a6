"""`plyward move`."""

import argparse

from rich.table import Table
from rich.text import Text

from plyward.cli import searching
from plyward.cli.searching import Commands, console, spoken
from plyward.errors import InvalidRequestError
from plyward.files.text import TextFile
from plyward.requests import MoveOptions, PositionOptions
from plyward.v1 import games_pb2

_STONE_STYLES = {"X": "bold red", "O": "bold yellow", ".": "dim"}
_MONTE_CARLO = (
    games_pb2.GAME_ALGORITHM_UCT,
    games_pb2.GAME_ALGORITHM_MCTS,
    games_pb2.GAME_ALGORITHM_PUCT,
)
_TABLE_TOP_K = 3
_TABLE_ROWS = 10
_LINE_MOVES = 14


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("move", help="find the best move in a position")
    parser.set_defaults(run=_run)
    parser.add_argument("game", help="such as chess, go, connect4 or othello")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--start", metavar="TEXT", help="a board, FEN, PGN or SGF")
    start.add_argument("--file", dest="start", type=_read, help="the same, from a file")
    searching.add_rule_option(parser)
    parser.add_argument("--moves", metavar="TEXT", default="", help="such as '4 4 5' or 445")
    parser.add_argument("--algorithm", help="minimax, alpha-beta, uct, mcts or puct")
    parser.add_argument("--level", type=int, help="from 1 to 10, for weaker play")
    parser.add_argument("--search-moves", metavar="TEXT", help="consider only these")
    parser.add_argument(
        "--top-k",
        type=int,
        metavar="K",
        help=f"moves for alpha-beta to score (default: {_TABLE_TOP_K}, or 1 with --json)",
    )
    parser.add_argument("--skip-book", action="store_true", help="use no opening book")
    budget = searching.add_search_options(parser)
    budget.add_argument("--depth", type=int, metavar="PLIES")
    mcts = parser.add_argument_group("uct, mcts and puct")
    mcts.add_argument("--exploration", type=float, metavar="C", help="C in UCB1")
    mcts.add_argument("--final-move", metavar="RULE", help="max, robust, max-robust or secure")
    mcts.add_argument("--max-nodes", type=searching.count, metavar="N", help="the tree's size")
    searching.add_network_option(mcts)
    mcts.add_argument("--rollout-share", type=float, metavar="LAMBDA", help="for puct, 0 to 1")


def _read(path: str) -> str:
    try:
        return TextFile.read(path).text
    except (OSError, InvalidRequestError) as fault:
        raise argparse.ArgumentTypeError(str(fault)) from None


def _run(options: argparse.Namespace) -> None:
    with searching.connect(options) as client:
        game, moves, given = options.game, options.moves, searching.chosen(options, MoveOptions)
        if not options.json:
            given.setdefault("top_k", _TABLE_TOP_K)
        answer = searching.follow(client.watch_best_move(game, moves, **given), _progress)
        if options.json:
            searching.print_json(answer)
            return
        board = client.inspect_position(game, moves, **searching.chosen(options, PositionOptions))
    console.print(_draw(board))
    if board.game_over:
        outcome = spoken(games_pb2.Outcome, board.outcome)
        console.print(f"The game is over: a {outcome} for {board.side_to_move}.", style="bold")
        return
    choice = (
        f"Level {options.level} plays {answer.move}"
        if options.level
        else f"Best: {_headline(answer)}"
    )
    console.print(f"{board.side_to_move} to move. {choice}\n", style="bold")
    console.print(_tabulate(answer))
    algorithm = spoken(games_pb2.GameAlgorithm, answer.algorithm)
    if answer.algorithm not in _MONTE_CARLO:
        is_estimate = answer.depth > 0 and not answer.evaluation.outcome
        searching.print_footer(
            answer, algorithm + f" to depth {answer.depth}" * is_estimate, "nodes"
        )
    else:
        searching.print_footer(answer, algorithm, "simulations")
    if answer.HasField("max_robust_agreed") and not answer.max_robust_agreed:
        console.print("The best mean and the most visits never agreed; this has the most visits.")


def _progress(update: games_pb2.BestMoveResponse) -> str:
    return f"{_headline(update)} after {update.stats.iterations:,} iterations"


def _headline(answer: games_pb2.BestMoveResponse) -> str:
    return f"{answer.move} ({_verdict(answer.evaluation)})"


def _verdict(evaluation: games_pb2.Evaluation) -> str:
    if not evaluation.outcome:
        return f"{evaluation.win_probability:.1%}"
    outcome, plies = spoken(games_pb2.Outcome, evaluation.outcome), evaluation.plies_to_end
    return f"{outcome} in {plies} {'ply' if plies == 1 else 'plies'}" if plies else outcome


def _draw(board: games_pb2.InspectPositionResponse) -> Text:
    margin = max(map(len, board.row_labels), default=0) + 1
    drawing = Text()
    drawing.append(f"{'':{margin}} {' '.join(board.column_labels)}\n", "cyan")
    for row, label in zip(board.rows, board.row_labels or [""] * len(board.rows), strict=True):
        drawing.append(f"{label:>{margin}}", "cyan")
        for cell in row:
            drawing.append(f" {cell}", _STONE_STYLES.get(cell))
        drawing.append("\n")
    return drawing


def _tabulate(answer: games_pb2.BestMoveResponse) -> Table:
    table = Table("Move", "Outlook", box=None, pad_edge=False)
    has_visits = answer.algorithm in _MONTE_CARLO
    table.add_column("Visits" if has_visits else "Score", justify="right")
    priors = ["Prior"] * bool(answer.network)
    for heading in (*priors, "Line"):
        table.add_column(heading)
    for candidate in answer.candidates[:_TABLE_ROWS]:
        evaluation = candidate.evaluation
        score = f"{round(evaluation.score, 2):+g}" if evaluation.HasField("score") else ""
        line = " ".join(candidate.line[:_LINE_MOVES]) + " ..." * (len(candidate.line) > _LINE_MOVES)
        figure = f"{candidate.visits:,}" if has_visits else score
        table.add_row(
            candidate.move,
            _verdict(evaluation),
            figure,
            *[f"{candidate.prior:.1%}" for _ in priors],
            line,
        )
    return table
