/* A host that allows 50 ms of wall-clock time for each turn but the first, as CodinGame's do. The
   seat that answers "wait" most often wins, and one that is late gets -1. */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { SEATS = 2, ROUNDS = 3, FIRST_MS = 5000, LATER_MS = 50 };

int main(int count, char **players) {
    int input[SEATS][2], output[SEATS][2], points[SEATS] = {0}, is_over = count != 1 + SEATS;
    for (int seat = 0; seat < SEATS && !is_over; seat++) {
        if (pipe(input[seat]) || pipe(output[seat])) return 1;
        if (fork() == 0) {
            dup2(input[seat][0], STDIN_FILENO);
            dup2(output[seat][1], STDOUT_FILENO);
            return execl(players[1 + seat], players[1 + seat], (char *)NULL);
        }
    }
    for (int turn = 0; turn < SEATS * ROUNDS && !is_over; turn++) {
        int seat = turn % SEATS;
        char answer[64];
        struct pollfd ready = {.fd = output[seat][0], .events = POLLIN};
        is_over = write(input[seat][1], ".\n", 2) != 2
            || poll(&ready, 1, turn < SEATS ? FIRST_MS : LATER_MS) != 1
            || read(ready.fd, answer, sizeof answer) < 1;
        points[seat] = is_over ? -1 : points[seat] + (answer[0] == 'w');
    }
    printf("%d\n%d\n", points[0], points[1]);
    return 0;
}
