/* Wrong on purpose: it balances every line, but lets rows and columns repeat. */
#include <stdio.h>

int main(void) {
    char board[17];
    if (scanf("%16s", board) != 1) return 1;
    for (int mask = 0; mask < 1 << 16; mask++) {
        int twos[8] = {0}, fits = 1;
        char answer[17] = "";
        for (int cell = 0; cell < 16; cell++) {
            int is_two = mask >> (15 - cell) & 1;
            answer[cell] = "12"[is_two];
            fits &= board[cell] == '0' || board[cell] == answer[cell];
            twos[cell / 4] += is_two;
            twos[4 + cell % 4] += is_two;
        }
        for (int line = 0; line < 8; line++) fits &= twos[line] == 2;
        if (fits) return puts(answer) < 0;
    }
    return 1;
}
