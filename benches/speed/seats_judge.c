/* Like judge.c, for two seats in turn under --convention seats. */
#include <stdio.h>
#include <unistd.h>

int main(int count, char **words) {
    int moves;
    char line[64], ask[] = "###Input 0\ncontinue\n |#\n @ \n---\n.\n###Output 0 1\n";
    if (count < 2 || fscanf(fopen(words[1], "r"), "%d", &moves) != 1) return 1;
    if (read(0, line, sizeof line) <= 0) return 1;
    while (moves--) {
        ask[9] = ask[sizeof ask - 5] = '0' + moves % 2;
        if (write(1, ask, sizeof ask - 1) < 0 || read(0, line, sizeof line) <= 0) return 1;
    }
    return write(1, "###End 01\n", 10) < 0;
}
