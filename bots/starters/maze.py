#!/usr/bin/env python3
"""A maze bot to copy and improve. It wins, but it takes many more steps than it needs.

Try it with: referee play maze maze.py
"""

from __future__ import annotations

import sys

MOVES = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}
OPPOSITE = {"north": "south", "east": "west", "south": "north", "west": "east"}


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


class Bot:
    """Searches depth first for the treasure, and then again for an exit."""

    def __init__(self) -> None:
        self.here = (0, 0)
        self.visited: set[tuple[int, int]] = set()
        self.way_back: list[str] = []
        self.has_treasure = False

    def choose(self, view: list[str]) -> str:
        """Return the next move. The bot is the @ in the middle of the view."""
        self.visited.add(self.here)
        for move in MOVES:
            cell = look(view, move)
            if cell in " #" and self.target(move) not in self.visited:
                self.way_back.append(OPPOSITE[move])
                break
        else:
            move = self.way_back.pop()

        self.here = self.target(move)
        if look(view, move) == "#" and not self.has_treasure:
            # The exit may be among the cells already visited.
            self.has_treasure = True
            self.visited.clear()
            self.way_back.clear()
        return move

    def target(self, move: str) -> tuple[int, int]:
        """Return where a move leads, counted from the start."""
        down, right = MOVES[move]
        return self.here[0] + down, self.here[1] + right


def look(view: list[str], move: str) -> str:
    """Return the character that is one move away."""
    down, right = MOVES[move]
    middle = len(view) // 2
    return view[middle + down][middle + right]


def main() -> None:
    bot = Bot()
    while view := read_view():
        # Without the flush, the referee never gets the move. Print notes to stderr.
        print(bot.choose(view), flush=True)


if __name__ == "__main__":
    main()
