"""A judge for --convention seats: take 1 to 3 stones, and whoever takes the last one wins."""

import os
import sys

sys.stdin.buffer.readline()  # ###Start 2
stones = 10 + int(os.environ["REFEREE_CASE_SEED"]) % 12
seat = 0
while True:
    print(f"###Frame\n{'o' * stones}\n{stones} left")
    if stones == 0:
        print("###Result the last stone is taken")
        break
    print(f"###Input {seat}\n{stones}\n###Output {seat} 1", flush=True)
    move = sys.stdin.buffer.readline().decode(errors="replace").strip()
    if move not in ("1", "2", "3") or int(move) > stones:
        print(f"###Fail {seat} it cannot take {move!r} of {stones} stones")
        break
    stones -= int(move)
    seat = 1 - seat
print(f"###End {1 - seat} {seat}")  # The seat whose turn it is has lost.
