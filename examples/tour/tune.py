"""Tunes the solver's HEAT with Optuna: tune.py [TRIALS [RUN_FOLDER]].

All trials share one run folder, so `referee report RUN_FOLDER --history` ranks them afterwards.
"""

import json
import math
import subprocess
import sys
from pathlib import Path

import optuna

HERE = Path(__file__).parent
TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 30
RUN = sys.argv[2] if len(sys.argv) > 2 else "runs/tune"


def mean_log_length(trial: optuna.Trial) -> float:
    """Logarithms weigh all cases alike, and unlike a relative score they never change later."""
    heat = trial.suggest_float("HEAT", 100, 100_000, log=True)
    command = ["referee", "bench", "external", str(HERE / "solver.py")]
    command += ["--convention", "score", "--judge", str(HERE / "score.py"), "--objective", "min"]
    command += ["--generator", str(HERE / "generate.py"), "--seeds", "0-9"]
    command += ["--param", f"HEAT={heat:.0f}", "--run-dir", RUN, "--json-lines"]
    scores: list[float] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bench:
        for line in bench.stdout or []:
            match = json.loads(line)
            scores.append(math.log(match["score"]) if match["verdict"] == "accepted" else math.inf)
            trial.report(scores[-1], step=int(match["case"]))
            if trial.should_prune():
                bench.terminate()
                raise optuna.TrialPruned
    if bench.returncode != 0:
        raise subprocess.CalledProcessError(bench.returncode, command)
    return sum(scores) / len(scores)


study = optuna.create_study(direction="minimize", pruner=optuna.pruners.WilcoxonPruner())
study.optimize(mean_log_length, n_trials=TRIALS)
print(f"best: HEAT={study.best_params['HEAT']:.0f}")
