/* A maze engine with a 5x5 view. It reads the map from the file that its last argument names, or
   else from stdin up to a line holding ".". It takes whole commands and single letters. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 4096, RADIUS = 2 };

static const char *const WORDS[4] = {"north", "east", "south", "west"};
static const int DOWN[4] = {-1, 0, 1, 0}, RIGHT[4] = {0, 1, 0, -1};

static char map[MAX_SIDE + 1][MAX_SIDE + 2];
static int height, width;

static void read_map(FILE *source) {
    while (height <= MAX_SIDE && fgets(map[height], sizeof map[0], source) && map[height][0] != '.')
        height++;
    width = (int)strcspn(map[0], "\n");
}

static char at(int y, int x) {
    return y < 0 || x < 0 || y >= height || x >= width ? '?' : map[y][x];
}

static int is_border(int y, int x) {
    return y == 0 || x == 0 || y == height - 1 || x == width - 1;
}

static void show(int y, int x) {
    puts("continue");
    for (int down = -RADIUS; down <= RADIUS; down++) {
        for (int right = -RADIUS; right <= RADIUS; right++)
            putchar(down || right ? at(y + down, x + right) : '@');
        putchar('\n');
    }
    puts(".");
    fflush(stdout);
}

int main(int argc, char **argv) {
    FILE *source = argc > 1 ? fopen(argv[argc - 1], "r") : stdin;
    if (!source) {
        perror(argv[argc - 1]);
        return 1;
    }
    read_map(source);

    const char *seed = getenv("REFEREE_SEED");
    srand(seed ? (unsigned)atoi(seed) : 1);
    int y, x;
    do {
        y = rand() % height;
        x = rand() % width;
    } while (at(y, x) != ' ' || is_border(y, x));

    int steps = 0, has_treasure = 0;
    while (!has_treasure || !is_border(y, x)) {
        show(y, x);
        char line[256];
        if (!fgets(line, sizeof line, stdin)) return 0;
        line[strcspn(line, "\r\n")] = '\0';
        steps++;
        for (int way = 0; way < 4; way++) {
            int is_named = !strcmp(line, WORDS[way]) || (line[0] == WORDS[way][0] && !line[1]);
            if (is_named && strchr(" #", at(y + DOWN[way], x + RIGHT[way]))) {
                y += DOWN[way];
                x += RIGHT[way];
            }
        }
        has_treasure |= at(y, x) == '#';
    }
    printf("finished\n%d\n", steps);
    return 0;
}
