#!/bin/bash
# Writes the sample of a tournament's run, with the `referee` that is on the PATH.
#
# Usage: tests/formats/make-tournament.sh tests/formats/v2
# Once a version is released, its samples never change.
set -euo pipefail
# shellcheck source=tests/formats/scratch.sh
source "$(dirname "$0")/scratch.sh"
out=$(realpath "$1")
enter_scratch /tmp/referee-tournament
mkdir bots
for way in north east west; do
    echo "while read -r line; do [ \"\$line\" != . ] || echo $way; done" >"bots/$way.sh"
done
echo 'echo stay; cat >/dev/null' >bots/stays.sh
cat >referee.toml <<'END'
seed = 1

[[task]]
name = "pairs"
game = "light-cycles"
entries = ["bots/*"]
cases = 1
opponents = 2
rules = { size = "6x6", radius = 1 }

[[task]]
name = "threes"
game = "light-cycles"
entries = ["bots/*"]
cases = 1
rules = { size = "6x6", radius = 1, seats = 3 }
END
referee grade --run-dir tournament
rm tournament/report.html
referee report tournament --format csv --public --output "$out/tournament.csv"
cp -r tournament "$out"
