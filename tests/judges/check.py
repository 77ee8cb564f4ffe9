"""Plays the judges of examples/judges against real engines and libraries.

Usage: check.py REFEREE [CHECK...], with a Python that has chess and open_spiel.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess.pgn

PROJECT = Path(__file__).resolve().parents[2]
REFEREE = str(Path(sys.argv[1]).resolve())
STOCKFISH = "/usr/games/stockfish"
STARTER = PROJECT / "bots/starters/openspiel_bot.py"
CHESS: list[str | Path] = [
    "--convention",
    "seats",
    "--judge",
    PROJECT / "examples/judges/uci_chess.py",
]
OPENSPIEL: list[str | Path] = [
    "--convention",
    "seats",
    "--judge",
    PROJECT / "examples/judges/openspiel.py",
]

EPD = """\
rnbqkbnr/pp1p1ppp/8/2pPp3/8/8/PPP1PPPP/RNBQKBNR w KQkq c6 id "own 1"; hmvc 0;

rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1
"""
PGN = '[Event "?"]\n\n1. e4 e5 {a note} 2. Nf3\nNc6 *\n\n[Event "?"]\n\n1. d4 d5 2. c4 *\n'
CONTEST = f"""[[task]]
game = "external"
convention = "seats"
judge = "{CHESS[-1]}"
judge-args = "--go 'nodes 300' --draw 4 1 2000"
case-lines = "book.pgn"
entry.stockfish.program = "{STOCKFISH}"
entry.fairy-stockfish = {{ program = "/usr/games/fairy-stockfish", params = {{ Hash = 2 }} }}
"""
# An engine that gives one answer to every `go`.
FAKE_ENGINE = """while read -r word rest; do case $word in
    uci) echo uciok;; isready) echo readyok;; go) %s;; esac; done"""


def referee(*words: str | Path, status: int = 0) -> str:
    ran = subprocess.run([REFEREE, *words], capture_output=True, text=True, check=False)
    assert ran.returncode == status, f"{words}\n{ran.stdout}\n{ran.stderr}"
    return ran.stdout


def play(*words: str | Path, status: int = 0) -> dict[str, Any]:
    flags = ["--json", "--transcript", "match.jsonl"]
    result = json.loads(referee("play", "external", *words, *flags, status=status))
    referee("replay", "match.jsonl", "--verify")
    return dict(result)


def sent(transcript: str, seat: int) -> list[str]:
    return referee("replay", transcript, "--sent", "--seat", str(seat)).splitlines()


def games_of(*command: str) -> Iterator[chess.pgn.Game]:
    with tempfile.TemporaryDirectory() as folder:
        referee(*command, "--files", folder)
        text = io.StringIO("".join(file.read_text() for file in Path(folder).rglob("game.pgn")))
    while game := chess.pgn.read_game(text):
        assert not game.errors, game.errors
        yield game


def chess_on_a_clock() -> None:
    Path("book.epd").write_text(EPD)
    clock = ["--time", "3s", "--increment", "20ms", "--judge-args", "--plies 60"]
    run = ["--case-lines", "book.epd", "--param", "Skill_Level=5,20", "--run-dir", "clock"]
    referee("bench", "external", STOCKFISH, *CHESS, *clock, *run)
    referee("replay", "clock", "--verify")
    matches = json.loads(referee("report", "clock", "--json"))["matches"]
    assert [match["verdict"] for match in matches] == ["accepted"] * 4, matches
    lines = sent(matches[0]["transcript"], 1)
    level = matches[0]["seats"][0]["name"].removeprefix("stockfish[Skill_Level=").rstrip("]")
    assert f"setoption name Skill Level value {level}" in lines, lines
    told = [int(line.split()[2]) for line in lines if line.startswith("go wtime")]
    assert told[0] < 3100 and told[-1] < told[0] + 20 * (len(told) - 1), told
    games = list(games_of("report", "clock"))
    books = sorted(" ".join(line.split()[:2]) for line in EPD.splitlines() * 2 if line)
    for game in games:
        assert game.headers["TimeControl"] == "3+0.02" and "?" not in game.headers["Date"], game
        assert int(game.headers["PlyCount"]) == len(list(game.mainline_moves())) > 10, game
    played = sorted(" ".join(game.board().fen().split()[:2]) for game in games)
    assert played == books, played
    wins = [match["seats"][0]["score"] != 0.5 for match in matches]
    assert sum(wins) == sum(game.headers["Result"] != "1/2-1/2" for game in games)


def chess_from_a_pgn_book() -> None:
    Path("book.pgn").write_text(PGN)
    Path("referee.toml").write_text(CONTEST)
    run = ["--run-dir", "book"]
    referee("bench", *run)
    match = json.loads(referee("report", "book", "--json"))["matches"][0]
    for seat in match["seats"]:
        is_set = "setoption name Hash value 2" in sent(match["transcript"], seat["seat"])
        assert is_set == (seat["name"] == "fairy-stockfish"), seat
    games = list(games_of("report", "book"))
    firsts = sorted(" ".join(map(str, list(game.mainline_moves())[:3])) for game in games)
    assert firsts == ["d2d4 d7d5 c2c4"] * 2 + ["e2e4 e7e5 g1f3"] * 2, firsts
    referee("bench", "stockfish", "fairy-stockfish@1", *run)
    match = json.loads(referee("report", "book", "--json"))["matches"][0]
    seat = next(seat["seat"] for seat in match["seats"] if seat["name"] == "fairy-stockfish@1")
    assert "setoption name Hash value 2" in sent(match["transcript"], seat)
    assert all(game.headers["TerminationDetails"] == "level scores" for game in games), games
    Path("referee.toml").unlink()


def chess_endings() -> None:
    Path("illegal.sh").write_text(FAKE_ENGINE % "echo bestmove a1a8")
    Path("asleep.sh").write_text(FAKE_ENGINE % "sleep 60")
    Path("mate.fen").write_text("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
    Path("won.fen").write_text("4k3/8/8/8/8/8/PPPP4/RNBQK3 b - - 0 1")
    nodes = "--go 'nodes 2000' --resign 2 500"
    for first, flags, verdict, reason, result in [
        (STOCKFISH, ["--case", "mate.fen"], "accepted", "checkmate", "1-0"),
        (STOCKFISH, ["--case", "won.fen"], "accepted", "resignation", "1-0"),
        ("illegal.sh", ["--seed", "1"], "wrong-answer", "illegal move", "0-1"),
        ("asleep.sh", ["--seed", "1", "--time", "3s"], "time-limit", "loss on time", "0-1"),
    ]:
        status = int(verdict != "accepted")
        match = play(first, STOCKFISH, *CHESS, "--judge-args", nodes, *flags, status=status)
        assert (match["verdict"], match["result"]) == (verdict, reason), match
        [game] = games_of("replay", "match.jsonl")
        [winner] = [seat["label"] for seat in match["seats"] if seat["rank"] == 1]
        assert (game.headers["Result"], winner == "White") == (result, result == "1-0"), game


def chess_refuses_a_wrong_option() -> None:
    for option, words in [("Hsah=8", "did you mean Hash?"), ("Skill_Level=50", "from 0 to 20")]:
        flags = ["--seed", "1", "--judge-args", f"--option {option}"]
        match = play(STOCKFISH, STOCKFISH, *CHESS, *flags, status=1)
        assert words in match["seats"][0]["message"], match
    offer = f"echo option name Hash type spin min 1 max {'9' * 5000}; echo uciok"
    Path("vast.sh").write_text((FAKE_ENGINE % "echo bestmove a1a8").replace("echo uciok", offer))
    flags = ["--seed", "1", "--judge-args", "--option Hash=8"]
    assert play("vast.sh", STOCKFISH, *CHESS, *flags, status=1)["result"] == "illegal move"


def openspiel_games() -> None:
    # Turns, chance, simultaneous moves, three seats with hidden cards, and one seat alone.
    for game, seats in [
        ("tic_tac_toe", 2),
        ("pig(winscore=20)", 2),
        ("goofspiel(num_cards=4)", 2),
        ("leduc_poker", 3),
        ("blackjack", 1),
    ]:
        flags = ["--judge-args", game, "--seats", str(seats), "--seed", "1"]
        match = play(*[STARTER] * seats, *OPENSPIEL, *flags)
        points = [seat["points"] for seat in match.get("seats", [])]
        assert sum(points) == 0 and (seats > 1 or match["score"] in (0, 1, 2)), match
        assert ("history" in json.loads(sent("match.jsonl", 1)[0])) == (seats == 2), game
    Path("illegal.sh").write_text("while read -r view; do echo 99; done")
    match = play("illegal.sh", STARTER, *OPENSPIEL, "--judge-args", "tic_tac_toe", status=1)
    assert [seat["verdict"] for seat in match["seats"]] == ["wrong-answer", "accepted"], match


def openspiel_hides_cards() -> None:
    """What a seat is sent depends on its own card, and not at all on its rival's."""
    Path("passes.sh").write_text("while read -r view; do echo 0; done")
    run = ["--judge-args", "kuhn_poker", "--seeds", "1-12", "--run-dir", "kuhn"]
    referee("bench", "external", "passes.sh", "passes.sh", *OPENSPIEL, *run)
    views: dict[tuple[int, str], set[str]] = {}
    rivals: dict[tuple[int, str], set[str]] = {}
    for match in json.loads(referee("report", "kuhn", "--json"))["matches"]:
        whole = referee("replay", match["transcript"], "--export", "/dev/stdout")
        events = map(json.loads, whole.splitlines())
        cards = next(event["frame"] for event in events if "frame" in event).split()
        for seat in (0, 1):
            own = (seat, cards[seat])
            views.setdefault(own, set()).add("\n".join(sent(match["transcript"], seat + 1)))
            rivals.setdefault(own, set()).add(cards[1 - seat])
    assert all(len(seen) == 1 for seen in views.values()), views
    assert len(set.union(*views.values())) == len(views), views
    assert {seat for (seat, _), cards in rivals.items() if len(cards) > 1} == {0, 1}, rivals


CHECKS = [
    chess_on_a_clock,
    chess_from_a_pgn_book,
    chess_endings,
    chess_refuses_a_wrong_option,
    openspiel_games,
    openspiel_hides_cards,
]

if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as desk:
        os.chdir(desk)
        for check in CHECKS:
            if check.__name__ in sys.argv[2:] or not sys.argv[2:]:
                check()
                print("passed:", check.__name__, flush=True)
