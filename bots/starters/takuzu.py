"""A Takuzu solver to start from: it reads a 4x4 board and prints its 16 digits filled in.

Try it with `referee play takuzu takuzu.py`.
"""

from itertools import permutations

# Every line with two of each colour.
LINES = ["1122", "1212", "1221", "2112", "2121", "2211"]


def solve(board: str) -> str:
    for rows in permutations(LINES, 4):
        answer = "".join(rows)
        columns = {answer[start::4] for start in range(4)}
        keeps_givens = all(given in ("0", answer[cell]) for cell, given in enumerate(board))
        if keeps_givens and len(columns) == 4 and columns.issubset(LINES):
            return answer
    raise ValueError("the board has no answer")


if __name__ == "__main__":
    print(solve(input()))
