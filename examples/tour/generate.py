"""Writes the case of a seed: the number of towns, then the position of each."""

import random
import sys

rng = random.Random(int(sys.argv[1]))
count = rng.randrange(20, 80)
print(count)
for _ in range(count):
    print(rng.randrange(100_000), rng.randrange(100_000))
