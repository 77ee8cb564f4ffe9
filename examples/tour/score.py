"""Scores a round trip by its length, as a contest's scorer does: score.py INPUT OUTPUT.

It also draws the trip into tour.svg, which the match's page shows.
"""

import math
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()[1:]
towns = [[int(word) for word in line.split()] for line in lines]
words = Path(sys.argv[2]).read_bytes().split()
trip: list[list[int]] = []
if sorted(words) != sorted(b"%d" % town for town in range(len(towns))):
    print("the trip must visit each town once")
    print("Score = 0")
else:
    trip = [towns[int(word)] for word in words]
    print("Score =", round(sum(math.dist(trip[at - 1], trip[at]) for at in range(len(trip)))))

corners = " ".join(f"{x},{y}" for x, y in trip)
dots = "".join(f'<circle cx="{x}" cy="{y}" r="800"/>' for x, y in towns)
Path("tour.svg").write_text(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-2000 -2000 104000 104000">'
    f'<polygon points="{corners}" fill="none" stroke="royalblue" stroke-width="400"/>{dots}</svg>\n'
)
