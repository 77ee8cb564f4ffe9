#!/bin/bash
# Writes sample runs on both editions of the suites, which only release 0.2.0 has.
#
# Usage: tests/formats/make-editions.sh tests/formats/editions, with that release on the PATH
set -euo pipefail
# shellcheck source=tests/formats/scratch.sh
source "$(dirname "$0")/scratch.sh"
out=$(realpath "$1")
mkdir "$out"
enter_scratch /tmp/referee-samples

referee bench maze builtin:explorer --size 3x3 --cases 4 --seed 1 --run-dir unchosen
referee bench takuzu builtin:reference --edition 1 --cases 6 --seed 1 --run-dir first
referee bench centrosymmetric builtin:reference --edition 2 --cases 6 --seed 1 --run-dir second
printf '%s\n' '[[task]]' 'game = "maze-engine"' 'entries = ["builtin:reference"]' \
    'cases = 1' 'edition = 2' >referee.toml
referee grade --seed 1 --run-dir grade
for run in unchosen first second grade; do
    rm -f "$run/report.html"
    referee report "$run" --format standings-csv --output "$out/$run.csv"
    cp -r "$run" "$out"
done
