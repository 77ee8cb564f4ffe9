"""A judge for --convention seats: a game of OpenSpiel. It needs PyPI's open_spiel.

Usage: openspiel.py GAME, where GAME is a name such as leduc_poker or 'hex(board_size=7)'.

For each of its moves a seat gets one line of JSON, and answers with one of the numbers in `legal`.
The case's seed draws every chance event.
"""

import importlib
import json
import os
import random
import sys
from typing import Any

import pyspiel  # type: ignore[import-not-found,import-untyped,unused-ignore]


def load(name: str, seats: int, draw: random.Random) -> pyspiel.Game:
    """Load a game, with the number of players and the seed filled in unless its name has them."""
    if name.startswith("python_"):
        importlib.import_module("open_spiel.python.games")
    parameters = pyspiel.game_parameters_from_string(name)
    short_name = parameters.pop("name")
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short_name not in kinds or kinds[short_name].dynamics.name == "MEAN_FIELD":
        sys.exit(f"OpenSpiel has no game {short_name} with turns or simultaneous moves")
    if kinds[short_name].action_structs_only:
        sys.exit(f"{short_name} has no numbered actions")
    seed = draw.randrange(1, 2**31)
    fills = {"players": seats, "rng_seed": seed, "seed": seed}
    known = kinds[short_name].parameter_specification
    game = pyspiel.load_game(
        short_name, {k: v for k, v in fills.items() if k in known} | parameters
    )
    if game.num_players() != seats:
        sys.exit(f"{name} needs --seats {game.num_players()}")
    return game


def view(name: str, state: pyspiel.State, seat: int) -> dict[str, Any]:
    """All that the game lets this seat know."""
    kind, legal = state.get_game().get_type(), state.legal_actions(seat)
    names = [state.action_to_string(seat, action) for action in legal]
    known = {"game": name, "seat": seat, "legal": legal, "names": names}
    if kind.provides_observation_string:
        known["observation"] = state.observation_string(seat)
    if kind.provides_information_state_string:
        known["information_state"] = state.information_state_string(seat)
    # Where a game draws for itself, its history does not lead to the same state again.
    if kind.information.name == "PERFECT_INFORMATION" and "SAMPLED" not in kind.chance_mode.name:
        known["history"] = state.history()
    return known


def answer(seat: int, legal: list[int]) -> int:
    """Ask for a seat's action. A seat that has failed takes the first, so that the others can play on."""
    print(f"###Output {seat} 1", flush=True)
    line = sys.stdin.buffer.readline().strip()
    actions = {str(action).encode(): action for action in legal}
    if line not in actions and not line.startswith(b"###Failed "):
        print(f"###Fail {seat} {line[:80].decode(errors='replace')!a} is not a number in `legal`")
    return actions.get(line, legal[0])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("name one game, as in --judge-args leduc_poker, and give no case files")
    name, seats = sys.argv[1], int(sys.stdin.buffer.readline().split()[1])
    draw = random.Random(int(os.environ["REFEREE_CASE_SEED"]))
    game = load(name, seats, draw)
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            outcomes, chances = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(draw.choices(outcomes, chances)[0])
            continue
        print(f"###Frame\n{state}")
        is_joint = state.is_simultaneous_node()
        movers = range(seats) if is_joint else [state.current_player()]
        legal = {seat: actions for seat in movers if (actions := state.legal_actions(seat))}
        for seat in legal:
            print(f"###Input {seat}\n{json.dumps(view(name, state, seat))}")
        chosen = {seat: answer(seat, actions) for seat, actions in legal.items()}
        if is_joint:
            state.apply_actions([chosen.get(seat, pyspiel.INVALID_ACTION) for seat in movers])
        else:
            state.apply_action(chosen[state.current_player()])
    print(f"###Frame\n{state}")
    # Alone, a seat that fails scores 0, so its points count from the worst that the game can give.
    least = min(game.min_utility(), 0, *state.returns()) if seats == 1 else 0
    print("###Scores", *(points - least for points in state.returns()))


if __name__ == "__main__":
    main()
