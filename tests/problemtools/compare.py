"""Checks that random scoring packages get the same points from referee as from problemtools.

Usage: python compare.py REFEREE [COUNT [FIRST_SEED]], with problemtools installed for that Python.
"""

import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SUBMISSIONS = 3
VERDICTS = {"accepted": "AC", "wrong-answer": "WA", "crashed": "RTE", "time-limit": "TLE"}

# A case has a word for each submission: the score that it prints, or how it fails.
SUBMISSION = """\
#include <stdio.h>
int main(void) {
    char word[32];
    for (int i = 0; i <= NUMBER; i++) if (scanf("%31s", word) != 1) return 2;
    puts(word);
    return word[0] == 'c';
}
"""
VALIDATOR = """\
read word
[ $word = wrong ] && exit 43
[ SCORES = 1 ] && echo $word > $3/score.txt
exit 42
"""
# It weighs each result by its place, so that the order and the flags both show.
GRADER = """\
awk -v factor=$1 '{ total += NR * $2; accepted += $1 == "AC" }
    END { printf "%s %f\\n", accepted ? "AC" : "WA", total * factor }'
"""
# verifyproblem prints points as whole numbers, so it is started with another way to print them.
VERIFYPROBLEM = """\
from problemtools import verifyproblem
from problemtools.judge.result import SubmissionResult
SubmissionResult.__str__ = lambda result: f"<{result.verdict} {result.score}>"
verifyproblem.main()
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_script(folder: Path, text: str) -> None:
    for name, body in (("build", ""), ("run", text)):
        write(folder / name, f"#!/bin/sh\n{body}")
        (folder / name).chmod(0o755)


def settings(rng: random.Random, *, is_root: bool, has_grader: bool) -> str:
    """A testdata.yaml, in which each key may be left to the group above."""
    keys = {
        "on_reject": rng.choice(["break", "continue", "continue"]),
        "accept_score": str(rng.choice([1, 2.5, 10, 33])),
        "reject_score": str(rng.choice([0, 0, 0.5, -1])),
    }
    keys = {key: value for key, value in keys.items() if rng.random() < 0.7}
    if has_grader and rng.random() < 0.3:
        keys |= {"grading": "custom", "grader_flags": f"'{rng.randint(1, 3)}'"}
    # problemtools hands the root's ignore_sample down to groups that set no flags.
    elif is_root or rng.random() < 0.8:
        flags = [
            rng.choice(["", "worst_error", "first_error", "always_accept"]),
            rng.choice(["", "sum", "avg", "min", "max"]),
            rng.choice(["", "accept_if_any_accepted"]),
            rng.choice(["", "ignore_sample"]) if is_root else "",
        ]
        keys |= {"grading": "default", "grader_flags": f"'{' '.join(flags)}'"}
    return "".join(f"{key}: {value}\n" for key, value in keys.items())


def make_package(folder: Path, rng: random.Random) -> None:
    has_scores, has_grader = rng.random() < 0.5, rng.random() < 0.4
    write(
        folder / "problem.yaml",
        f"name: Random\ntype: scoring\nvalidation: custom{' score' if has_scores else ''}\n"
        f"grading:\n  objective: {rng.choice(['max', 'min'])}\n",
    )
    validator = VALIDATOR.replace("SCORES", str(int(has_scores)))
    write_script(folder / "output_validators/check", validator)
    if has_grader:
        write_script(folder / "graders/weigh", GRADER)
    for number in range(SUBMISSIONS):
        place = "partially_accepted" if number else "accepted"
        source = SUBMISSION.replace("NUMBER", str(number))
        write(folder / f"submissions/{place}/s{number}.c", source)
    cases: list[Path] = []

    def make_case(path: Path) -> None:
        if cases and rng.random() < 0.3:
            original = rng.choice(cases)
            for end in (".in", ".ans"):
                path.with_suffix(end).symlink_to(os.path.relpath(original, path.parent) + end)
            return
        words = [str(rng.randint(0, 400) / 8) for _ in range(SUBMISSIONS)]
        words[1:] = [rng.choice([word] * 6 + ["wrong", "crash"]) for word in words[1:]]
        write(path.with_suffix(".in"), " ".join(words) + "\n")
        write(path.with_suffix(".ans"), "0\n")
        cases.append(path)

    def make_group(path: Path, depth: int) -> None:
        text = settings(rng, is_root=False, has_grader=has_grader)
        while path.parent.name == "data" and "grader_flags" not in text:
            text = settings(rng, is_root=False, has_grader=has_grader)
        write(path / "testdata.yaml", text)
        for number in range(rng.randint(1, 3)):
            if rng.random() < 0.45 * depth:
                make_group(path / f"{number}group", depth - 1)
            else:
                make_case(path / f"{number}case")

    write(folder / "data/testdata.yaml", settings(rng, is_root=True, has_grader=has_grader))
    make_group(folder / "data/sample", 0)
    make_group(folder / "data/secret", 2)


def by_problemtools(folder: Path) -> dict[str, tuple[str, float | None]]:
    """Each submission's verdict, and its points if it is accepted."""
    command = [sys.executable, "-c", VERIFYPROBLEM, str(folder)]
    command += ["--parts", "submissions", "--fixed_timelim", "10"]
    # Its default grader is a script for `python3`, which it starts for every group.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    ran = subprocess.run(command, capture_output=True, text=True, check=False, env=env)
    line = r"(s\d\.c).*?(?:OK:|got|fully accepted:) <(\w+) (\S+)>(?! on sample)"
    found = re.findall(line, ran.stdout + ran.stderr)
    results = {name: (code, float(score) if code == "AC" else None) for name, code, score in found}
    if len(results) != SUBMISSIONS:
        sys.exit(f"verifyproblem did not judge every submission:\n{ran.stdout}{ran.stderr}")
    return results


def by_referee(referee: str, folder: Path) -> dict[str, tuple[str, float | None]]:
    command = [referee, "grade", str(folder), "--time", "10s", "--json"]
    command += ["--run-dir", str(folder.with_suffix(".run"))]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode > 1:
        sys.exit(f"referee failed:\n{ran.stderr}")
    rows = json.loads(ran.stdout)["tasks"][0]["standings"]
    return {Path(row["entry"]).name: (VERDICTS[row["graded"]], row["score"]) for row in rows}


def main() -> None:
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 6
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    with_points = 0
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(first, first + count):
            folder = Path(scratch, f"random{seed}")
            make_package(folder, random.Random(seed))
            ours = by_referee(sys.argv[1], folder)
            for name, (verdict, points) in by_problemtools(folder).items():
                own_verdict, own_points = ours[name]
                is_same = points is None or (
                    own_points is not None and math.isclose(points, own_points, abs_tol=1e-9)
                )
                if verdict != own_verdict or not is_same:
                    sys.exit(f"seed {seed}, {name}: {verdict} {points}, but referee {ours[name]}")
                with_points += points is not None
    print(f"{count * SUBMISSIONS} submissions agree in {count} packages, {with_points} with points")


if __name__ == "__main__":
    main()
