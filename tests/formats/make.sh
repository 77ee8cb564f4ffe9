#!/bin/bash
# Writes a sample of each file format into a new folder, with the `referee` that is on the PATH.
#
# Usage: tests/formats/make.sh tests/formats/vN
# Samples record the binary's path, so install it in a neutral place such as /usr/local/bin.
# Once a version is released, its samples never change.
set -euo pipefail
# shellcheck source=tests/formats/scratch.sh
source "$(dirname "$0")/scratch.sh"
out=$(realpath "$1")
mkdir "$out"
enter_scratch /tmp/referee-samples
mkdir bots "$out/transcripts"
printf '+-+-+\n  |#|\n| @ |\n+---+\n' >maze.txt
echo 0001100002001200 >board.txt
echo '1 2' >sum.in
echo 3 >sum.ans

# Arguments: the verdict that it must end in, a label, the game, the program, and flags.
record() {
    local file=$out/transcripts/$3.$2.$1.jsonl
    referee play "${@:3}" --seed 1 --transcript "$file" >verdict || true
    grep -q "^$1: " verdict || { cat verdict >&2; exit 1; }
}

# The same, for a program that is one line of shell.
record_shell() {
    printf '%s\n' "$4" >bot.sh
    record "${@:1:3}" bot.sh "${@:5}"
}

maze=(--case maze.txt)
board=(--case board.txt)
record accepted builtin maze builtin:explorer "${maze[@]}"
record accepted line-of-sight maze builtin:explorer --size 3x3 --sight line --radius 2 --dialect example
record accepted builtin maze-engine builtin:reference "${maze[@]}"
record accepted builtin takuzu builtin:reference "${board[@]}"
record accepted builtin centrosymmetric builtin:reference
record_shell move-limit unread maze 'printf "north\n\377\nnorth\nleft over"; echo lost >&2' "${maze[@]}" --max-moves 3
record_shell time-limit move maze 'echo east; sleep 9' "${maze[@]}" --move-time 100ms
record_shell stalled reading maze 'while read -r line; do :; done' "${maze[@]}"
record_shell output-limit line maze 'yes | tr -d "\n" | head -c 99; sleep 9' "${maze[@]}" --line-limit 16B
record_shell quit early maze 'echo east' "${maze[@]}"
record_shell bad-output greeting maze-engine 'echo Welcome; echo .' "${maze[@]}"
record_shell wrong-answer rule takuzu 'echo 1111111111111111' "${board[@]}"
record_shell bad-output no-file takuzu 'true' "${board[@]}" --answer-file answer
record_shell crashed code takuzu 'echo oops >&2; exit 3' "${board[@]}"
record_shell crashed signal takuzu "kill -TERM \$\$" "${board[@]}"
record_shell memory-limit small takuzu 'sleep 9' "${board[@]}" --memory 64KiB
record_shell process-limit forks takuzu 'sleep 9 & sleep 9 & sleep 9 & wait' "${board[@]}" --processes 2
record_shell accepted compared external 'echo 3' --case sum.in
echo "echo 1 2; read -r sum; [ \"\$sum\" = 3 ] && exit 42; exit 43" >judge.sh
record_shell wrong-answer interactive external 'read -r line; echo 4' --case sum.in --judge judge.sh --interactive
echo 'no C' >bot.c
record build-failed syntax takuzu bot.c "${board[@]}"
printf '[language.rare]\nextensions = ["rare"]\nrun = "rare {source}"\n' >referee.toml
touch bot.rare
record referee-error no-tool takuzu bot.rare "${board[@]}"

echo 'echo 2121112222111212' >bots/right.sh
echo 'echo 1111111111111111' >bots/wrong.sh
cat >referee.toml <<'END'
name = "Sample"
seed = 1

[[task]]
game = "takuzu"
entries = ["bots/*"]
sample-files = ["board.txt"]
scoring = "golf"
entry.wrong.expect = "wrong-answer"

[[task]]
game = "maze"
entries = ["builtin:explorer"]
cases = 2
rules = { size = "2x2" }
END
referee grade --run-dir grade
referee grade --run-dir grade --fresh --entry wrong
referee bench maze builtin:explorer builtin:wall-follower --case maze.txt --cases 4 --size 2x2,3x2 \
    --max-moves 60 --by size --seed 1 --run-dir bench
for run in grade bench; do
    rm "$run/report.html"
    referee report "$run" --format standings-csv --output "$out/$run.csv"
    cp -r "$run" "$out"
done
