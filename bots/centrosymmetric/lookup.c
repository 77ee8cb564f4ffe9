/* Tries every place in ever larger squares, looking cells up instead of building the square. */
#include <stdio.h>

static long long matrix[2000][2000];
static int height, width, side, top, left;

/* What the matrix puts in a cell of the square, or 0. */
static long long at(int row, int column) {
    row -= top;
    column -= left;
    return row >= 0 && row < height && column >= 0 && column < width ? matrix[row][column] : 0;
}

static long long opposite(int row, int column) { return at(side - 1 - row, side - 1 - column); }

static int fits(void) {
    for (int row = top; row < top + height; row++)
        for (int column = left; column < left + width; column++)
            if (opposite(row, column) && opposite(row, column) != at(row, column)) return 0;
    return 1;
}

static void search(void) {
    for (side = height > width ? height : width;; side++)
        for (top = 0; top <= side - height; top++)
            for (left = 0; left <= side - width; left++)
                if (fits()) return;
}

int main(void) {
    for (int column = 0; scanf("%*[[,]%lld", &matrix[height][column++]) == 1;) {
        int next = getchar();
        if (next == ']') height++, width = column, column = 0;
        else ungetc(next, stdin);
    }
    search();
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            long long value = at(row, column) ? at(row, column) : opposite(row, column);
            printf("%lld%c", value, column + 1 < side ? ' ' : '\n');
        }
    return 0;
}
