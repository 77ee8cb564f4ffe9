/* Drops a crumb on each new cell that points back the way it came, and follows the crumbs out of
   dead ends. With the treasure it starts a fresh trail, since it may have passed the exit. */
#include <stdio.h>
#include <string.h>

enum { REACH = 4096, LONGEST_LINE = 2004 };

/* Clockwise, so that the way back is two places on. */
static const char *const WORDS[4] = {"north", "east", "south", "west"};
static const int DOWN[4] = {-1, 0, 1, 0}, RIGHT[4] = {0, 1, 0, -1};

/* For each trail, 0 on a new cell, else 1 + the way back. Untouched pages take no memory. */
static unsigned char crumbs[2][2 * REACH + 1][2 * REACH + 1];

/* Reads a view and keeps the four neighbours. Returns 0 when the game is over. */
static int read_view(char around[4]) {
    char line[LONGEST_LINE];
    int row = 0;
    while (fgets(line, sizeof line, stdin) && strcmp(line, "finished\n") != 0) {
        if (strcmp(line, ".\n") == 0) return 1;
        if (strcmp(line, "continue\n") == 0) continue;
        int radius = (int)strlen(line) / 2 - 1;
        for (int way = 0; way < 4; way++)
            if (row == radius + DOWN[way]) around[way] = line[radius + RIGHT[way]];
        row++;
    }
    return 0;
}

int main(void) {
    int y = REACH, x = REACH, trail = 0, way = 0;
    char around[4] = {0};
    while (read_view(around)) {
        if (!crumbs[trail][y][x]) crumbs[trail][y][x] = 1 + (way + 2) % 4;
        way = crumbs[trail][y][x] - 1;
        for (int other = 0; other < 4; other++) {
            int is_open = around[other] == ' ' || around[other] == '#';
            if (is_open && !crumbs[trail][y + DOWN[other]][x + RIGHT[other]]) way = other;
        }
        y += DOWN[way];
        x += RIGHT[way];
        if (around[way] == '#') trail = 1;
        puts(WORDS[way]);
        fflush(stdout);
    }
    return 0;
}
