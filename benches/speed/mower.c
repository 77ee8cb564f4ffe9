/* Rides a light cycle to and fro along rows of WIDTH cells, from the top left. */
#include <string.h>
#include <unistd.h>

int main(void) {
    char view[256];
    for (unsigned step = 0; read(0, view, sizeof view) > 0 && view[0] != 'f'; step++) {
        const char *move = step % WIDTH == WIDTH - 1 ? "south\n" : step / WIDTH % 2 ? "west\n" : "east\n";
        if (write(1, move, strlen(move)) < 0) return 1;
    }
    return 0;
}
