/* Wrong on purpose: it assumes that the matrix always lies in a corner of its square. */
#include <stdio.h>
#include <string.h>

enum { MOST = 64 };

int main(void) {
    static long long values[MOST * MOST], square[4 * MOST * MOST];
    int count = 0, height = -1;
    for (int mark; (mark = getchar()) != EOF && count < MOST * MOST;) {
        height += mark == ']';
        count += scanf("%lld", &values[count]) == 1;
    }
    if (height < 1) return 1;
    int width = count / height;
    for (int side = height > width ? height : width; side <= 2 * MOST; side++)
        for (int corner = 0; corner < 4; corner++) {
            int start = corner / 2 * (side - height) * side + corner % 2 * (side - width), fits = 1;
            memset(square, 0, sizeof square);
            for (int index = 0; index < count; index++) {
                int cell = start + index / width * side + index % width;
                fits &= !square[cell] || square[cell] == values[index];
                square[cell] = square[side * side - 1 - cell] = values[index];
            }
            if (!fits) continue;
            for (int cell = 1; cell <= side * side; cell++)
                printf("%lld%c", square[cell - 1], cell % side ? ' ' : '\n');
            return 0;
        }
    return 1;
}
