"""A starter for any game of OpenSpiel, under examples/judges/openspiel.py. It plays at random.

Each line of stdin is a move to make, as JSON:

    game, seat          the game's name, and this bot's player number from 0
    legal, names        the numbers of the legal actions, and what the game calls each
    observation         what this player sees now, if the game has it as text
    information_state   all that this player has seen, if the game has it as text
    history             every action so far, only in a game that hides nothing
"""

import json
import os
import random
import sys
from typing import Any

draw = random.Random(os.environ.get("REFEREE_SEED"))


def choose(view: dict[str, Any]) -> int:
    legal: list[int] = view["legal"]
    return draw.choice(legal)


for line in sys.stdin:
    print(choose(json.loads(line)), flush=True)
