"""A judge for --convention seats: chess between two UCI engines. It needs PyPI's chess.

Usage: uci_chess.py [OPENING] [--go WORDS] [--plies N]

OPENING is a file that holds a FEN. Without one, the case's seed draws the first four plies.
Seat 0 has the side that moves first.
"""

import argparse
import os
import random
from pathlib import Path

import chess

DRAWN_PLIES = 4


def ask(seat: int, commands: str, last_word: str) -> list[str]:
    """Send commands to an engine, and give the words of its last line, or none if it failed."""
    print(f"###Input {seat}\n{commands}\n###Output {seat} until {last_word}", flush=True)
    while True:
        words = input().split()
        if words[:1] == ["###Failed"]:
            return []
        if words[:1] == [last_word]:
            return words


def opening(file: Path | None) -> chess.Board:
    if file:
        return chess.Board(file.read_text().strip())
    board, draw = chess.Board(), random.Random(int(os.environ["REFEREE_CASE_SEED"]))
    while board.ply() < DRAWN_PLIES or board.is_game_over():
        board = chess.Board() if board.is_game_over() else board
        board.push(draw.choice(sorted(board.legal_moves, key=chess.Move.uci)))
    return chess.Board(board.fen())


def loser(board: chess.Board, go: str, most_plies: int) -> int | None:
    """Play the game, and give the seat that lost, or None for a draw."""
    start = board.fen()
    for seat in (0, 1):
        if not (ask(seat, "uci", "uciok") and ask(seat, "ucinewgame\nisready", "readyok")):
            return seat
    while True:
        seat = len(board.move_stack) % 2
        print(f"###Frame\n{board}\n{board.fen()}")
        if board.is_checkmate():
            return seat
        is_drawn = board.is_game_over() or board.is_repetition() or board.is_fifty_moves()
        if is_drawn or len(board.move_stack) >= most_plies:
            return None
        moves = " ".join(move.uci() for move in board.move_stack)
        position = f"position fen {start}" + (f" moves {moves}" if moves else "")
        answer = ask(seat, f"{position}\ngo {go}", "bestmove")
        legal = {move.uci(): move for move in board.legal_moves}
        if len(answer) < 2 or answer[1] not in legal:
            if answer:
                print(f"###Error {seat} {' '.join(answer)} is no legal move in {board.fen()}")
            return seat
        board.push(legal[answer[1]])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("opening", nargs="?", type=Path)
    # A count of nodes gives the same game on any machine, where a time would not.
    parser.add_argument("--go", default="nodes 10000", help="what follows go")
    parser.add_argument("--plies", default=400, type=int, help="the length of a drawn game")
    arguments = parser.parse_args()
    if input().split() != ["###Start", "2"]:
        raise SystemExit("chess takes two seats, and no --send-seed")
    lost = loser(opening(arguments.opening), arguments.go, arguments.plies)
    print("###End 01" if lost is None else f"###End {1 - lost} {lost}")


if __name__ == "__main__":
    main()
