"""`plyward review`."""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import Any

from rich.text import Text

from plyward.cli import searching
from plyward.cli.searching import Commands, console, spoken
from plyward.errors import InvalidRequestError
from plyward.files.text import TextFile
from plyward.requests import ReviewOptions
from plyward.v1.review_pb2 import MOVE_LABEL_BEST, MoveLabel, MoveReview

_STYLES = ("", "", "yellow", "dark_orange", "bold red")
_GAMES_BY_ENDING = {".pgn": "chess", ".sgf": "go"}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("review", help="judge every move of a game")
    parser.set_defaults(run=_run)
    parser.add_argument("file", help="PGN, SGF, or a list of moves")
    parser.add_argument("--game", help="needed for a list of moves")
    searching.add_rule_option(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the game with notes")
    searching.add_plot_option(parser, "draw the winning chance")
    searching.add_search_options(parser, "0.25s").add_argument("--depth", type=int, metavar="PLIES")


def _run(options: argparse.Namespace) -> None:
    game, moves, start = _read_game(TextFile.read(options.file), options.game)
    if (output := options.output) and output.exists() and output.samefile(options.file):
        raise InvalidRequestError("--output", "would overwrite the game itself")
    if output and not output.parent.is_dir():
        raise InvalidRequestError("--output", f"there is no folder {output.parent}")
    given, reviews = searching.chosen(options, ReviewOptions) | start, []
    with searching.connect(options) as client:
        for update in client.review_game(game, moves, **given):
            if options.json:
                searching.print_json(update, indent=None)
            if update.HasField("move"):
                reviews.append(update.move)
                if not options.json:
                    console.print(_row(update.move), soft_wrap=True)
    summary = update.summary
    if not options.json:
        _print_summary(reviews, summary)
    if output:
        output.write_text(summary.annotated, encoding="utf-8")
    if options.plot:
        from plyward.plots.review import draw  # loads Matplotlib

        draw(reviews, summary.players[0]).savefig(options.plot)


def _read_game(file: TextFile, game: str | None) -> tuple[str, str, dict[str, str]]:
    """The game's name, and either its moves or its record."""
    is_sgf = bool(re.search(r"\(\s*;", file.text)) and not re.search(r'"\s*\]', file.text[:200])
    guess = "go" if is_sgf else "chess" if re.search(r'"\s*\]', file.text) else None
    game = game or _GAMES_BY_ENDING.get(Path(file.name).suffix.lower(), guess)
    if not game:
        raise file.fault("is neither PGN nor SGF; for a list of moves, give --game")
    if game.lower() == "chess" or is_sgf:
        return game, "", {"start": file.text}
    return game, re.sub(r"\{[^{}]*\}|#.*", " ", file.text), {}


def _row(review: MoveReview) -> Text:
    chance = review.evaluation.win_probability
    row = Text(f"{review.ply:4} {review.player:5} {review.notation:7} {chance:4.0%}")
    if review.label > MOVE_LABEL_BEST:
        row.append(f"  {spoken(MoveLabel, review.label)}", _STYLES[review.label])
        better = (
            f"{review.best.evaluation.win_probability:.0%} with {' '.join(review.best_notation)}"
        )
        row.append(f"{' (proven)' * review.proven}; {better}")
    return row


def _print_summary(reviews: list[MoveReview], summary: Any) -> None:
    console.print()
    for player in summary.players:
        counts = Counter(review.label for review in reviews if review.player == player)
        tally = (f"{spoken(MoveLabel, label)} {counts[label]}" for label in MoveLabel.values()[1:])
        console.print(f"{player}: {', '.join(tally)}", style="bold")
    if summary.reviewed_moves < summary.total_moves:
        console.print(f"The time ran out after {summary.reviewed_moves} of {summary.total_moves}.")
