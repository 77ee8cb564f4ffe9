"""Scores a round trip by its length, as a contest's scorer does: score.py INPUT OUTPUT."""

import math
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()[1:]
towns = [[int(word) for word in line.split()] for line in lines]
words = Path(sys.argv[2]).read_bytes().split()
if sorted(words) != sorted(b"%d" % town for town in range(len(towns))):
    print("the trip must visit each town once")
    print("Score = 0")
else:
    trip = [towns[int(word)] for word in words]
    print("Score =", round(sum(math.dist(trip[at - 1], trip[at]) for at in range(len(trip)))))
