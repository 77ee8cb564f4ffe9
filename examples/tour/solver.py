"""Finds a short round trip by simulated annealing. HEAT is the temperature that it starts at."""

import math
import os
import random
import sys

STEPS = 20_000
heat = float(os.environ.get("HEAT", "100000"))
rng = random.Random(os.environ.get("REFEREE_SEED"))
towns = [[int(word) for word in input().split()] for _ in range(int(input()))]
print(f"[DATA] towns = {len(towns)}", file=sys.stderr)

distance = [[math.dist(a, b) for b in towns] for a in towns]
trip = list(range(len(towns)))
for step in range(STEPS):
    start, end = sorted(rng.sample(range(len(trip)), 2))
    a, b, c, d = trip[start - 1], trip[start], trip[end - 1], trip[end]
    loss = distance[a][c] + distance[b][d] - distance[a][b] - distance[c][d]
    if loss < heat * (1 - step / STEPS) * rng.expovariate(1):
        trip[start:end] = reversed(trip[start:end])
print(*trip)
