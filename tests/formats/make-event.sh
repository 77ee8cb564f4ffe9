#!/bin/bash
# Writes the sample of an event, with its database and its run, with the `referee` that is on the PATH.
#
# Usage: tests/formats/make-event.sh tests/formats/v2
# Once a version is released, its samples never change.
set -euo pipefail
# shellcheck source=tests/formats/scratch.sh
source "$(dirname "$0")/scratch.sh"
out=$(realpath "$1")/event
enter_scratch /tmp/referee-event
echo 1 >1.in
echo 1 >1.ans
echo cat >right.sh
echo 'echo 0' >wrong.sh
for way in north east; do
    echo "while read -r line; do [ \"\$line\" != . ] || echo $way; done" >"$way.sh"
done
cat >referee.toml <<'END'
seed = 1

[event]
start = 2026-03-01T10:00:00Z
end = 2026-03-01T13:00:00Z
freeze = "1h"

[[task]]
name = "sum"
game = "external"
case-files = ["1.in"]
scoring = "solved"

[[task]]
name = "cycles"
game = "light-cycles"
cases = 1
rules = { size = "6x6", radius = 1 }
END
referee event invite ada bob --json | jq --raw-output '.entrants[0].link' >link.txt
referee event submit ada sum wrong.sh --at 2026-03-01T10:05:00Z
referee event submit ada sum right.sh --at 2026-03-01T12:30:00Z
referee event submit ada cycles north.sh --at 2026-03-01T11:00:00Z
referee event submit bob cycles east.sh --at 2026-03-01T11:30:00Z
referee event announce Welcome
referee grade --run-dir run
referee report run --format overall-csv --output overall.csv
rm -r run/report.html run/submitted
mkdir "$out"
cp -r referee.toml 1.in 1.ans event.db link.txt overall.csv run "$out"
