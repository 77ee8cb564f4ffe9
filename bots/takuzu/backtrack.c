/* Fills a 4x4 board cell by cell, and steps back when a line goes wrong. */
#include <stdio.h>

static char board[17];

/* Whether the four lines that start `next` apart, with cells `step` apart, keep the rules. */
static int are_legal(int next, int step) {
    int seen = 0;
    for (int line = 0; line < 4; line++) {
        int count[3] = {0}, pattern = 0;
        for (int offset = 0; offset < 4; offset++) {
            int digit = board[line * next + offset * step] - '0';
            if (digit && ++count[digit] > 2) return 0;
            pattern = 2 * pattern + (digit == 2);
        }
        if (count[1] + count[2] < 4) continue;
        if (seen >> pattern & 1) return 0;
        seen |= 1 << pattern;
    }
    return 1;
}

static int fill(int cell) {
    if (!are_legal(4, 1) || !are_legal(1, 4)) return 0;
    if (cell == 16) return 1;
    if (board[cell] != '0') return fill(cell + 1);
    for (board[cell] = '1'; board[cell] <= '2'; board[cell]++)
        if (fill(cell + 1)) return 1;
    board[cell] = '0';
    return 0;
}

int main(void) {
    if (scanf("%16s", board) != 1 || !fill(0)) return 1;
    puts(board);
    return 0;
}
