"""Times MiniCard on Takuzu boards: finding the answer and proving that it is the only one.

Each line of stdin is `ROWS COLS REPEATS BOARD`, and gets a line with the seconds of its best run.
Only the calls to `solve` are timed. Needs `pip install python-sat`.
"""

import sys
import time
from itertools import combinations

from pysat.solvers import Minicard  # type: ignore[import-untyped, import-not-found, unused-ignore]

Line = list[int]


def encode(lines: list[Line], board: str) -> Minicard:
    """Variable n is true when cell n (from 1, in row order) holds a 1."""
    solver = Minicard()
    for line in lines:
        for literals in (line, [-cell for cell in line]):
            solver.add_atmost(literals, len(line) // 2)
            for start in range(len(line) - 2):
                solver.add_clause(literals[start : start + 3])
    for cell, symbol in enumerate(board, 1):
        if symbol != ".":
            solver.add_clause([cell if symbol == "1" else -cell])
    return solver


def twins(lines: list[Line], model: list[int]) -> list[tuple[Line, Line]]:
    """The pairs of lines that the model makes the same."""
    filled = [(line, [model[cell - 1] > 0 for cell in line]) for line in lines]
    return [(a, b) for (a, first), (b, second) in combinations(filled, 2) if first == second]


def require_difference(solver: Minicard, first: Line, second: Line) -> None:
    witnesses = [solver.nof_vars() + 1 + offset for offset in range(len(first))]
    for witness, a, b in zip(witnesses, first, second, strict=True):
        solver.add_clause([-witness, a, b])
        solver.add_clause([-witness, -a, -b])
    solver.add_clause(witnesses)


def prove_unique(height: int, width: int, forbid_repeats: bool, board: str) -> float:
    """The seconds that the solver spent. The rule against repeats is added only where it bites."""
    cells = list(range(1, height * width + 1))
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    columns = [cells[start::width] for start in range(width)]
    seconds, answers = 0.0, 0
    with encode(rows + columns, board) as solver:
        while True:
            start = time.perf_counter()
            is_satisfiable = solver.solve()
            seconds += time.perf_counter() - start
            if not is_satisfiable:
                break
            model = solver.get_model()[: len(cells)]
            repeated = twins(rows, model) + twins(columns, model) if forbid_repeats else []
            for first, second in repeated:
                require_difference(solver, first, second)
            if not repeated:
                answers += 1
                solver.add_clause([-literal for literal in model])
    if answers != 1:
        sys.exit(f"{board} has {answers} answers")
    return seconds


def main() -> None:
    runs = int(sys.argv[1])
    for line in iter(sys.stdin.readline, ""):
        height, width, repeats, board = line.split()
        forbid_repeats = repeats == "forbidden"
        times = (prove_unique(int(height), int(width), forbid_repeats, board) for _ in range(runs))
        print(min(times), flush=True)


if __name__ == "__main__":
    main()
