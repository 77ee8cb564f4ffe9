// A replay says how its match ended, and opens where it went wrong.

import assert from "node:assert/strict";
import { test } from "node:test";
import { engine, playedBoardGame } from "./judged.js";
import { MAZE, assertFitsWidth, open, played, project, referee, script } from "./support.js";
import { settle, step, text, texts, write } from "./support.js";

const namedMove = (message) => Number(message.match(/^at move (\d+)/)[1]);
const chosenSeat = (page) => text(page, '[aria-pressed="true"] i');
const ends = (page) => page.locator(".lane button").evaluateAll((marks) => marks.map(({ title }) => title));
const isWhole = (box) => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight;

test("a win and a draw say so, with the labels and the reason", async (t) => {
  const { message } = playedBoardGame("mate", engine("ada"), engine("bob", 4, "echo best mate"));
  const page = await open(t, "mate.html");
  assert.deepEqual([message, await text(page, ".result")], ["bob wins (checkmate)", message]);
  assert.deepEqual(await texts(page, ".seats .label"), ["White", "Black"]);
  assert.equal(await page.title(), "ada (White) and bob (Black) play external");
  assert.deepEqual([await text(page, ".message"), await text(page, ".idle")], ["it lost", "It waits while bob (Black) moves."]);
  assert.deepEqual(await ends(page), ["ada (White): last move at step 3", "bob (Black): last move at step 4"]);
  await page.keyboard.press("2");
  assert.equal(await text(page, ".message"), "it won");

  playedBoardGame("draw", engine("ada"), engine("bob"));
  const draw = await open(t, "draw.html", "", { viewport: { width: 360, height: 700 } });
  assert.deepEqual([await text(draw, ".result"), await text(draw, ".message")], ["a draw (stalemate)", "it drew"]);
  await assertFitsWidth(draw);
  assert(await draw.locator(".moves .line").first().evaluate((cell) => cell.clientWidth > 150), "a move has room");
});

test("a row has its move's last line, and long output shows its end", async (t) => {
  playedBoardGame("long", engine("ada"), engine("bob"));
  const page = await open(t, "long.html", "#step=3");
  assert.deepEqual(await texts(page, ".moves .line"), ["best m1", "best m2", "best m3", "best m4", "best m5"]);
  assert.match(await text(page, ".wrote"), /^info string 1\n.*best m3\n$/s);
  const [top, below] = await page.locator(".wrote").evaluate((box) => [box.scrollTop, box.scrollHeight - box.scrollTop - box.clientHeight]);
  assert(top > 100 && below < 2, `${top} above, ${below} below`);
});

test("every picture is whole, though a later one is smaller", async (t) => {
  const frames = ["seq 70", "printf '%0300d\\n' 1", "printf '\\t\\t界♞🙂%.0s' $(seq 60); echo", "echo ."];
  const turns = frames.map((draw) => `printf '###Input 0\\ngo\\n###Output 0 1\\n'; read a; echo '###Frame'; ${draw}`);
  const judge = write("frames.sh", `read start\n${turns.join("\n")}\necho '###End 0 1'`);
  const flags = ["--judge", judge, "--convention", "seats", "--case", write("empty.in", "")];
  played("frames", "external", write("echo.sh", "while read a; do echo $a; done"), "echo.sh", ...flags);
  const page = await open(t, "frames.html");
  for (const wanted of [1, 2, 3, 4]) {
    await page.getByLabel("Timeline").fill(String(wanted));
    assert(await page.locator(".picture").evaluate(isWhole), `step ${wanted}`);
  }
  await page.getByLabel("Timeline").fill("2");
  await page.getByLabel("Full size").check();
  assert(!(await page.locator(".picture").evaluate(isWhole)));
  await assertFitsWidth(page);
});

test("nim draws each position whole, and its last", async (t) => {
  const bots = ["one", "two"].map((name) => write(`${name}.sh`, "while read n; do echo 1; done"));
  played("nim", "external", ...bots, "--convention", "seats", "--judge", project("examples/judges/nim.py"), "--seed", "1");
  const page = await open(t, "nim.html");
  assert.match(await text(page, ".result"), /^(one|two) wins \(the last stone is taken\)$/);
  assert.equal(await text(page, ".picture"), "\n0 left\n");
  const stones = await step(page);
  await page.keyboard.press("Home");
  assert.equal(await text(page, ".picture"), `${"o".repeat(stones)}\n${stones} left\n`);
  assert(await page.locator(".picture").evaluate(isWhole));
});

test("it opens on the failed seat, at the move that the verdict names", async (t) => {
  const { seats, message } = playedBoardGame("crash", engine("ada"), engine("bob", 6, "exit 3"));
  const page = await open(t, "crash.html");
  assert.deepEqual([await chosenSeat(page), await step(page), namedMove(seats[1].message)], ["2", 6, 6]);
  assert.deepEqual([await text(page, ".result"), await text(page, ".before")], [message, "go 6\n"]);
  await page.getByLabel("ada (White): last move at step 5").click();
  assert.deepEqual([await chosenSeat(page), await step(page)], ["1", 5]);
  await page.keyboard.press("n");
  assert.match(await text(page, "[aria-current]"), /^6✕ crashed/);
});

test("under a host, a seat fails at its own move and is then out", async (t) => {
  const host = write(
    "host.py",
    `import subprocess, sys
seats = [subprocess.Popen(word, stdin=-1, stdout=-1, bufsize=0) for word in sys.argv[1:]]
living = list(seats)
for turn in range(6):
    for seat in list(living):
        seat.stdin.write(b"go %d\\n" % turn)
        if not seat.stdout.readline():
            living.remove(seat)
for seat in seats:
    seat.stdin.close()
    print(int(seat in living))
`,
  );
  const bots = [9, 2, 9].map((last, seat) => write(`hosted${seat}.sh`, `while read go n; do [ $n = ${last} ] && exit 3; echo $n; done`));
  const { seats } = played("hosted", "external", ...bots, "--convention", "host", "--judge", host, "--case", write("empty.in", ""));
  const page = await open(t, "hosted.html");
  assert.deepEqual([await chosenSeat(page), await step(page), namedMove(seats[1].message)], ["2", 8, 8]);
  assert.equal(await text(page, ".before"), "go 2\n");
  await page.keyboard.press("End");
  assert.equal(await text(page, ".idle"), "This seat is out since step 8: crashed.");
  assert.equal(await page.locator(".exchange pre:visible").count(), 0);
  await page.locator(".idle button").click();
  assert.equal(await step(page), 8);
});

test("an engine's failure has the step that its verdict names", async (t) => {
  const flags = ["--case", write("maze.txt", MAZE)];
  const viewer = write("viewer.sh", "printf ' |#\\n @ \\n---\\n.\\n'; read a; exit 3");
  const { message } = played("engine", "maze-engine", viewer, ...flags);
  assert.deepEqual([namedMove(message), await step(await open(t, "engine.html"))], [1, 1]);
  assert.match(played("mute", "maze-engine", write("mute.sh", "exit 3"), ...flags).message, /^before the first move, /);
  assert.equal(await step(await open(t, "mute.html")), 0);
});

test("a page that is written anew opens on its new failure, unless a step was chosen", async (t) => {
  const play = (white, black) => playedBoardGame("anew", engine("ada", white, "exit 3"), engine("bob", black, "exit 3"));
  const reloaded = async () => {
    await page.reload();
    await settle(page);
    return [await chosenSeat(page), await step(page)];
  };
  play(0, 2);
  const page = await open(t, "anew.html");
  play(5, 0);
  assert.deepEqual(await reloaded(), ["1", 5]);
  await page.keyboard.press("2");
  await page.waitForURL(/#seat=2$/);
  play(7, 0);
  assert.deepEqual(await reloaded(), ["1", 7]);
  await page.keyboard.press("ArrowLeft");
  play(0, 8);
  assert.deepEqual(await reloaded(), ["1", 6]);
});

test("a switch outlasts a reload, and is no choice of a step", async (t) => {
  const play = (...moves) => played("short", "maze", script("short.sh", moves), "--case", write("maze.txt", MAZE));
  play("east");
  const page = await open(t, "short.html");
  await page.getByLabel("Heat map").check();
  await page.waitForURL(/#show=heat$/);
  const { message } = play("east", "west", "east");
  await page.reload();
  assert.deepEqual([await step(page), await page.getByLabel("Heat map").isChecked()], [namedMove(message), true]);
});

test("only the layers that a game has are offered", async (t) => {
  const offered = (page) => page.locator(".switches label:visible").allInnerTexts();
  const north = write("north.sh", 'while read line; do [ "$line" = . ] && echo north; done');
  const riders = ["builtin:reference", north, "builtin:reference", "--seed", "3", "--size", "24x8"];
  const { seats } = played("near", "light-cycles", ...riders, "--radius", "2");
  const near = await open(t, "near.html", "#show=route&seat=2");
  assert.deepEqual((await offered(near)).map((label) => label.trim()), ["Bot’s view"]);
  assert.doesNotMatch(await near.locator(".stage .key").innerText(), /route|treasure|exit|walked/);
  assert.equal(await step(near), seats[1].steps + 1);
  await near.keyboard.press("End");
  assert.equal(await text(near, ".idle"), `This seat is out since step ${seats[1].steps + 1}.`);
  played("far", "light-cycles", ...riders, "--radius", "50");
  assert.deepEqual(await offered(await open(t, "far.html")), []);
});

const changedCells = (page, figure) =>
  page.locator(`.tables figure:nth-child(${figure}) td.changed`).evaluateAll((cells) => cells.map(({ title }) => title.match(/\d+/g).join()));

test("the cells of a matrix that the answer does not hold are marked in both", async (t) => {
  const bot = script("nearly.sh", ["5 5 5 5", "1 2 7 9", "9 7 2 1", "5 5 5 5"]);
  const { message } = played("nearly", "centrosymmetric", bot, "--case", write("row.txt", "[[1,2,3,9]]\n"));
  assert.match(message, /^it does not hold the matrix/);
  const page = await open(t, "nearly.html");
  assert.deepEqual([await changedCells(page, 1), await changedCells(page, 2)], [["1,3"], ["2,3"]]);
  assert.equal(await page.locator("td.given").count(), 4);
});

test("a changed given is marked on the board and in the answer", async (t) => {
  played("given", "takuzu", script("given.sh", ["2122112222111212"]), "--case", write("board.txt", "0001100002001200\n"));
  const page = await open(t, "given.html");
  assert.deepEqual([await changedCells(page, 1), await changedCells(page, 2)], [["1,4"], ["1,4"]]);
  assert.match(await page.locator(".stage .key").innerText(), /not kept/);
});

test("a published result has the published names", () => {
  const flags = ["--judge", "board.sh", "--convention", "seats", "--case", "plies.in", "--run-dir", "cup"];
  playedBoardGame("first", engine("ada"), engine("bob"));
  referee("bench", "external", engine("alphonse"), engine("brunhilde", 4, "echo best mate"), ...flags);
  assert.match(referee("report", "cup", "--format", "html"), /"result":"brunhilde wins \(checkmate\)"/);
  assert.doesNotMatch(referee("report", "cup", "--format", "html", "--anonymous"), /alphonse|brunhilde/);
});
