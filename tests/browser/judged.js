// Matches under outside judges, which the tests of both browsers play.

import { played, write } from "./referee.js";

/** Two seats move in turn, each up to a line `best`, until one says `best mate`, fails, or the case's plies are over. */
const BOARD_GAME = `read start; read plies < "$1"
printf '###Label 0 White\\n###Label 1 Black\\n'
for ply in $(seq $plies); do
    seat=$(((ply + 1) % 2))
    printf '###Input %s\\ngo %s\\n###Output %s until best\\n' $seat $ply $seat
    while read word move && [ $word = info ]; do :; done
    [ $move = mate ] && printf '###Result checkmate\\n###End %s %s\\n' $seat $((1 - seat)) && exit
done
printf '###Result stalemate\\n###End 01\\n'`;

/** An engine that thinks aloud before each move, and runs `atPly` at that ply. */
export function engine(name, ply = 0, atPly = ":") {
  const think = "seq -f 'info string %g' 60";
  return write(`${name}.sh`, `while read go ply; do [ $ply = ${ply} ] && { ${atPly}; continue; }; ${think}; echo "best m$ply"; done`);
}

/** Plays the board game into `NAME.html`, and returns its result. */
export function playedBoardGame(name, ...engines) {
  const flags = ["--judge", write("board.sh", BOARD_GAME), "--convention", "seats", "--case", write("plies.in", "8\n")];
  return played(name, "external", ...engines, ...flags);
}

/** Plays into `NAME.html` under a scorer that runs these commands. */
export function playedScored(name, commands) {
  const scorer = write("scorer.sh", `${commands}\necho 'Score = 12'`);
  const flags = ["--judge", scorer, "--convention", "score", "--case", write("one.in", "1\n")];
  return played(name, "external", write("answer.sh", "echo tour"), ...flags);
}
