/* A light-cycles rider that wastes no room: it takes the open cell with the fewest ways on. */
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 2004 };

static const char *const WORDS[4] = {"north", "east", "south", "west"};
static const int DOWN[4] = {-1, 0, 1, 0}, RIGHT[4] = {0, 1, 0, -1};

static char view[LONGEST_LINE][LONGEST_LINE];
static int side;

/* Returns 0 when the game is over. */
static int read_view(void) {
    for (side = 0; fgets(view[side], LONGEST_LINE, stdin) && view[side][0] != 'f';) {
        if (view[side][0] == '.') return 1;
        side += strcmp(view[side], "continue\n") != 0;
    }
    return 0;
}

static int is_open(int row, int column) {
    return row >= 0 && column >= 0 && row < side && column < side && view[row][column] == ' ';
}

int main(void) {
    while (read_view()) {
        int best = 0, least = 6;
        for (int way = 0; way < 4; way++) {
            int row = side / 2 + DOWN[way], column = side / 2 + RIGHT[way], ways_on = 0;
            for (int next = 0; next < 4; next++)
                ways_on += is_open(row + DOWN[next], column + RIGHT[next]);
            /* A dead end is the last resort. */
            int cost = ways_on ? ways_on : 5;
            if (is_open(row, column) && cost < least) best = way, least = cost;
        }
        puts(WORDS[best]);
        fflush(stdout);
    }
    return 0;
}
