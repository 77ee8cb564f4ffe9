"""A centrosymmetric solver to start from: it tries every place in ever larger squares.

Try it with `referee play centrosymmetric centrosymmetric.py`.
"""

import json
from itertools import product

Matrix = list[list[int]]


def place(matrix: Matrix, side: int, top: int, left: int) -> Matrix | None:
    """The square with the matrix at this place, unless it clashes with its own half turn."""
    square = [[0] * side for _ in range(side)]
    for row, values in enumerate(matrix, top):
        for column, value in enumerate(values, left):
            if square[row][column] not in (0, value):
                return None
            square[row][column] = square[-1 - row][-1 - column] = value
    return square


def solve(matrix: Matrix) -> Matrix:
    height, width = len(matrix), len(matrix[0])
    side = max(height, width)
    while True:
        for top, left in product(range(side - height + 1), range(side - width + 1)):
            if square := place(matrix, side, top, left):
                return square
        side += 1


if __name__ == "__main__":
    print(json.dumps(solve(json.loads(input()))))
