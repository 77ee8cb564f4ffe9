/* Computes for a number of milliseconds of CPU time before each move. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double milliseconds_used(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * 1e3 + used.tv_nsec / 1e6;
}

int main(int count, char **words) {
    char line[64];
    while (count > 1 && fgets(line, sizeof line, stdin)) {
        if (line[0] != '.') continue;
        for (double until = milliseconds_used() + atof(words[1]); milliseconds_used() < until;) {}
        puts("wait");
        fflush(stdout);
    }
    return 0;
}
