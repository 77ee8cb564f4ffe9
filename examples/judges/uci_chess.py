"""A judge for --convention seats: chess between two UCI engines. It needs PyPI's chess.

The engines play on referee's own clock, which --time and --increment set. The case is the opening,
as a FEN, an EPD line or a game in PGN; without one, the case's seed draws the first four plies.
Seat 0 has the side that moves first. The game is left in game.pgn.
"""

import argparse
import difflib
import io
import json
import os
import random
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import chess.pgn

DRAWN_PLIES = 4
MATE_SCORE = 100_000
SEARCH_WITHOUT_CLOCK = "nodes 10000"


@dataclass
class Ending(Exception):
    """How a game ended. `termination` is the word for PGN's tag of that name."""

    loser: chess.Color | None
    reason: str
    termination: str = "normal"


class Engine:
    def __init__(self, seat: int, colour: chess.Color) -> None:
        self.seat, self.colour = seat, colour
        print(f"###Label {seat} {chess.COLOR_NAMES[colour].title()}")
        self.first_facts = self.facts()
        self.name: str = self.first_facts["name"]

    def facts(self) -> dict[str, Any]:
        print(f"###Seat {self.seat}", flush=True)
        return dict(json.loads(sys.stdin.buffer.readline()))

    def ask(self, commands: Iterable[str], last_word: str) -> list[str]:
        """Send commands, and give the engine's lines up to the one that starts with `last_word`."""
        print(f"###Input {self.seat}", *commands, sep="\n")
        print(f"###Output {self.seat} until {last_word}", flush=True)
        lines: list[str] = []
        while True:
            line = sys.stdin.buffer.readline()
            words = [word.decode(errors="replace") for word in line.split()]
            if words == ["###Failed", "time-limit"]:
                raise Ending(self.colour, "loss on time", "time forfeit")
            if words[:1] == ["###Failed"] or not line:
                raise Ending(self.colour, "forfeit", "abandoned")
            lines.append(" ".join(words))
            if words[:1] == [last_word]:
                return lines

    def start(self, options: list[str]) -> None:
        """Set the options that are for every engine, and then this one's own."""
        lines = self.ask(["uci"], "uciok")
        # Python refuses a number of thousands of digits, which would let an engine break the judge.
        form = r"option name (.+?) type(?:.* min (-?\d{1,99}) max (-?\d{1,99})\b)?"
        found = [re.match(form, line) for line in lines]
        offered = {plain(option[1]): option for option in found if option}
        shared = [option.partition("=")[::2] for option in options]
        commands = []
        for name, value in [*shared, *self.first_facts["params"].items()]:
            # An engine ignores a wrong option, and the games would then test something else.
            if fault := fault_of(name, value, offered):
                print(f"###Fail {self.seat} {fault}")
                raise Ending(self.colour, "a wrong option", "abandoned")
            commands.append(f"setoption name {offered[plain(name)][1]} value {value}")
        self.ask([*commands, "ucinewgame", "isready"], "readyok")


def plain(option: str) -> str:
    """A name of --param has no spaces, so Skill_Level stands for Skill Level."""
    return re.sub(r"[\W_]", "", option).lower()


def fault_of(name: str, value: str, offered: dict[str, re.Match[str]]) -> str | None:
    """Each offered option has its name, and for a number its least and its greatest value."""
    if plain(name) not in offered:
        close = difflib.get_close_matches(plain(name), offered, n=1, cutoff=0.7)
        hint = f"; did you mean {offered[close[0]][1]}?" if close else ""
        return f"it has no UCI option {name}{hint}"
    name, least, most = offered[plain(name)].groups()
    if least and not (re.fullmatch(r"-?\d+", value) and int(least) <= int(value) <= int(most)):
        return f"its UCI option {name} is a whole number from {least} to {most}, and not {value}"
    return None


def picture(board: chess.Board) -> str:
    """The board as text, which a terminal can show too. Brackets mark the last move."""
    moved = [
        square for move in board.move_stack[-1:] for square in (move.from_square, move.to_square)
    ]
    rows = []
    for rank in reversed(range(8)):
        row = chess.RANK_NAMES[rank]
        for square in range(8 * rank, 8 * rank + 8):
            piece = board.piece_at(square)
            row += ("[%s]" if square in moved else " %s ") % (piece.symbol() if piece else ".")
        rows.append(row)
    return "\n".join([*rows, "".join(f"  {name}" for name in chess.FILE_NAMES)])


def read_opening(text: str) -> chess.Board:
    if re.match(r"\w+/", text):
        fields = text.split()
        is_fen = len(fields) >= 6 and fields[4].isdigit() and fields[5].isdigit()
        board = chess.Board(" ".join(fields[:6])) if is_fen else chess.Board.from_epd(text)[0]
    else:
        game = chess.pgn.read_game(io.StringIO(text))
        if game is None or game.errors or not (game.variations or "FEN" in game.headers):
            raise ValueError(game.errors[0] if game and game.errors else "it has no move")
        board = game.end().board()
    if not board.is_valid():
        raise ValueError("the position is not legal")
    return board


def draw_opening() -> chess.Board:
    board, draw = chess.Board(), random.Random(int(os.environ["REFEREE_CASE_SEED"]))
    while board.ply() < DRAWN_PLIES or board.is_game_over():
        board = chess.Board() if board.is_game_over() else board
        board.push(draw.choice(sorted(board.legal_moves, key=chess.Move.uci)))
    return board


def search(mover: Engine, rival: Engine, overhead: int) -> str:
    """What follows `go`: both clocks as they stand, or a time that fits a limit on each move."""
    own, limit = mover.facts(), mover.first_facts["move_time_ms"]
    if own["time_ms"] is None:
        return SEARCH_WITHOUT_CLOCK
    if limit is not None and limit < mover.first_facts["time_ms"]:
        share = min(own["time_ms"] // 20 + own["increment_ms"], own["time_ms"] // 2)
        return f"movetime {max(min(limit * 4 // 5, limit - overhead, share), 1)}"
    clocks = {mover.colour: own, rival.colour: rival.facts()}
    words = []
    for side, facts in (("w", clocks[chess.WHITE]), ("b", clocks[chess.BLACK])):
        left = own["time_ms"] if facts["time_ms"] is None else facts["time_ms"]
        words.append(f"{side}time {max(left - overhead, 1)} {side}inc {facts['increment_ms']}")
    return " ".join(words)


def last_score(lines: list[str]) -> int | None:
    """The engine's last word on its best line, in centipawns for the engine itself."""
    for line in reversed(lines):
        found = re.match(r"info (?!string)(?:.* )?score (cp|mate) ([-+]?\d{1,9})\b", line)
        if found and not re.search(r" multipv (?!1\b)", line):
            number = int(found[2])
            return number if found[1] == "cp" else MATE_SCORE if number > 0 else -MATE_SCORE
    return None


def check_rules(board: chess.Board) -> None:
    if outcome := board.outcome():
        loser = None if outcome.winner is None else not outcome.winner
        raise Ending(loser, outcome.termination.name.lower().replace("_", " "))
    if board.is_repetition():
        raise Ending(None, "threefold repetition")
    if board.is_fifty_moves():
        raise Ending(None, "fifty moves")


def adjudicate(board: chess.Board, scores: list[int | None], flags: argparse.Namespace) -> None:
    """`scores` has each ply's score for White. Both engines must agree, so neither can claim a win."""

    def recent(moves: int) -> list[int]:
        given = [score for score in scores[-2 * moves :] if score is not None]
        return given if len(given) == 2 * moves else []

    last = recent(flags.resign[0]) if flags.resign else []
    if last and (min(last) >= flags.resign[1] or max(last) <= -flags.resign[1]):
        raise Ending(chess.BLACK if last[-1] > 0 else chess.WHITE, "resignation", "adjudication")
    last = recent(flags.draw[1]) if flags.draw and board.fullmove_number > flags.draw[0] else []
    if last and max(map(abs, last)) <= flags.draw[2]:
        raise Ending(None, "level scores", "adjudication")
    if len(scores) >= flags.plies:
        raise Ending(None, "too many plies", "adjudication")


def play(game: chess.pgn.Game, engines: list[Engine], flags: argparse.Namespace) -> None:
    """Add moves to the game until its Ending is raised."""
    node = game.end()
    board = node.board()
    scores: list[int | None] = []
    for engine in engines:
        engine.start(flags.option)
    position = f"position fen {game.board().fen()}"
    while True:
        print(f"###Frame\n{picture(board)}")
        check_rules(board)
        adjudicate(board, scores, flags)
        mover, rival = engines[len(scores) % 2], engines[1 - len(scores) % 2]
        moves = "".join(f" {move.uci()}" for move in board.move_stack)
        go = flags.go or search(mover, rival, flags.overhead)
        lines = mover.ask([position + (moves and f" moves{moves}"), f"go {go}"], "bestmove")
        legal = {move.uci(): move for move in board.legal_moves}
        move = legal.get("".join(lines[-1].split()[1:2]))
        if move is None:
            print(f"###Fail {mover.seat} {lines[-1][:80]} is no legal move in {board.fen()}")
            raise Ending(mover.colour, "illegal move", "rules infraction")
        board.push(move)
        score = last_score(lines)
        node = node.add_variation(move, comment="" if score is None else f"{score / 100:+.2f}")
        scores.append(score if score is None or mover.colour == chess.WHITE else -score)


def write_pgn(game: chess.pgn.Game, engines: list[Engine], ending: Ending) -> None:
    results = {None: "1/2-1/2", chess.WHITE: "0-1", chess.BLACK: "1-0"}
    game.headers.update(Result=results[ending.loser], Termination=ending.termination)
    game.headers.update(Event="referee", Date=time.strftime("%Y.%m.%d"), Round="-")
    game.headers["TerminationDetails"] = ending.reason
    game.headers["PlyCount"] = str(game.end().ply() - game.ply())
    for engine in engines:
        side, facts = chess.COLOR_NAMES[engine.colour].title(), engine.first_facts
        game.headers[side] = re.sub(r'["\\\s]', " ", engine.name)
        if facts["time_ms"] is not None:
            clock = f"{facts['time_ms'] / 1000:g}+{facts['increment_ms'] / 1000:g}"
            game.headers[f"{side}TimeControl"] = clock
    if (clock := game.headers.get("WhiteTimeControl", "?")) == game.headers.get("BlackTimeControl"):
        game.headers["TimeControl"] = clock
    Path("game.pgn").write_text(f"{game}\n\n", encoding="utf-8")


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("opening", nargs="?", type=Path)
    add("--go", help="what follows go, in place of the clock, such as 'nodes 10000'")
    add("--option", action="append", default=[], metavar="NAME=VALUE")
    add("--resign", nargs=2, type=int, metavar=("MOVES", "SCORE"))
    add("--draw", nargs=3, type=int, metavar=("AFTER", "MOVES", "SCORE"))
    add("--plies", default=400, type=int, help="the length of a drawn game")
    add("--overhead", default=50, type=int, metavar="MS", help="time that engines are not told of")
    return parser.parse_args()


def main() -> None:
    flags = read_flags()
    if sys.stdin.buffer.readline().split() != [b"###Start", b"2"]:
        sys.exit("chess takes two seats, and no --send-seed")
    try:
        text = flags.opening and flags.opening.read_text(encoding="utf-8-sig").strip()
        board = read_opening(text) if flags.opening else draw_opening()
    except ValueError as error:
        sys.exit(f"the opening is no FEN, EPD or PGN: {error}")
    engines = [Engine(0, board.turn), Engine(1, not board.turn)]
    game = chess.pgn.Game.from_board(board)
    try:
        play(game, engines, flags)
    except Ending as ending:
        write_pgn(game, engines, ending)
        print(f"###Result {ending.reason}")
        orders = {None: "01", engines[0].colour: "1 0", engines[1].colour: "0 1"}
        print(f"###End {orders[ending.loser]}")


if __name__ == "__main__":
    main()
