#!/bin/bash
# Writes a sample run of a scoring package with groups and a custom grader, and a hosted match.
#
# Usage: tests/formats/make-groups.sh tests/formats/vN
set -euo pipefail
# shellcheck source=tests/formats/scratch.sh
source "$(dirname "$0")/scratch.sh"
out=$(realpath "$1")
mkdir -p "$out"
enter_scratch /tmp/referee-samples
write() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }

write sum/problem.yaml 'type: scoring' 'limits: {time_limit: 5}'
write sum/data/secret/a/testdata.yaml 'accept_score: 30'
write sum/data/secret/a/1.in '1 2'
write sum/data/secret/a/1.ans 3
write sum/data/secret/b/testdata.yaml 'grading: custom'
write sum/data/secret/b/2.in '3 4'
write sum/data/secret/b/2.ans 7
write sum/graders/seventy.sh 'grep -q WA && echo AC 0 || echo AC 70'
write sum/submissions/accepted/adds.sh "awk '{ print \$1 + \$2 }'"
write sum/submissions/partially_accepted/three.sh 'echo 3'
referee grade sum --seed 1 --run-dir groups
rm groups/report.html
referee report groups --format standings-csv --output "$out/groups.csv"
cp -r groups "$out"

# shellcheck disable=SC2016 # The host expands it.
write host.sh 'for player; do echo go | sh -c "$player"; done'
write one.sh 'read -r _; echo 1'
write two.sh 'read -r _; echo 2'
referee play external one.sh two.sh --judge host.sh --convention host --seed 1 --transcript "$out/hosted.jsonl"
