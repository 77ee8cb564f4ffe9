#!/bin/bash
# Writes a sample run with what version 2 adds for scores: an objective, relative scoring, a history,
# generated cases, and a case too large for its transcripts.
#
# Usage: tests/formats/make-scored.sh tests/formats/vN
set -euo pipefail
# shellcheck source=tests/formats/scratch.sh
source "$(dirname "$0")/scratch.sh"
out=$(realpath "$1")
mkdir -p "$out"
enter_scratch /tmp/referee-samples
head -c 1048577 /dev/zero | tr '\0' x >large.in
echo "cat >\"\$3/score.txt\"; exit 42" >judge.sh
echo 'echo 4' >fixed.sh

bench() {
    referee bench external fixed.sh sized.sh --judge judge.sh --objective min --case large.in \
        --generator echo --seeds 7,1234567 --seed 1 --run-dir scored "$@"
}
echo 'echo 9' >sized.sh
bench --note first
echo "echo '[DATA] way = counting' >&2; wc -c" >sized.sh
bench --note second
rm scored/report.html
referee report scored --format standings-csv --output "$out/scored.csv"
cp -r scored "$out"
