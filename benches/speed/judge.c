/* An interactive judge: sends as many views as its input file says, and takes a line for each. */
#include <stdio.h>
#include <unistd.h>

int main(int count, char **words) {
    int moves;
    char line[64];
    if (count < 2 || fscanf(fopen(words[1], "r"), "%d", &moves) != 1) return 1;
    while (moves--)
        if (write(1, "continue\n |#\n @ \n---\n.\n", 23) < 0 || read(0, line, sizeof line) <= 0) return 43;
    return write(1, "finished\n7\n", 11) < 0 ? 43 : 42;
}
