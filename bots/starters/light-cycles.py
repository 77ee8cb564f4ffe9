#!/usr/bin/env python3
"""A light-cycles bot to copy and improve. It heads for the most room, and ignores its rivals.

Try it with: referee play light-cycles light-cycles.py builtin:random
"""

from __future__ import annotations

import sys

MOVES = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}


def read_view() -> list[str] | None:
    """Return the rows of the next view, or None when the game is over."""
    view: list[str] = []
    for line in sys.stdin:
        row = line.rstrip("\n")  # Spaces are floor, so keep them.
        if row == "finished":
            break
        if row == ".":
            return view
        if row != "continue":
            view.append(row)
    return None


def room(view: list[str], move: str) -> int:
    """Count the floor that a move leads to. The bot is the @ in the middle, and a rival is *."""
    middle = len(view) // 2
    down, right = MOVES[move]
    to_visit = [(middle + down, middle + right)]
    seen = set()
    while to_visit:
        row, column = cell = to_visit.pop()
        is_in_view = 0 <= row < len(view) and 0 <= column < len(view)
        if is_in_view and view[row][column] == " " and cell not in seen:
            seen.add(cell)
            to_visit += [(row + down, column + right) for down, right in MOVES.values()]
    return len(seen)


def choose(view: list[str]) -> str:
    """Return the next move. Even a trapped bot must move: losing is better than failing."""
    return max(MOVES, key=lambda move: room(view, move))


def main() -> None:
    while view := read_view():
        # Without the flush, the referee never gets the move. Print notes to stderr.
        print(choose(view), flush=True)


if __name__ == "__main__":
    main()
