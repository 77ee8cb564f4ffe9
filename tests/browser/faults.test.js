// A replay must show what its verdict speaks of.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MAZE, isInSight, open, pixels, played, read, referee } from "./support.js";
import { script, step, text, texts, write } from "./support.js";

write("maze.txt", MAZE);

/** Plays a maze bot that bumps into a wall, logs each move, and runs `atLast` at move `last`. */
function bumper(name, last, atLast, ...flags) {
  const source = `import sys, time
for move in range(1, ${last} + 1):
    while input() != ".":
        pass
    print(f"thinking about move {move}", "." * 40, file=sys.stderr)
    if move == ${last}:
        ${atLast}
    print("south", flush=True)
`;
  return played(name, "maze", write(`${name}.py`, source), "--case", "maze.txt", ...flags);
}

const failingMove = ({ message }) => Number(message.match(/^at move (\d+)/)[1]);

test("a slow move is a step, whose bar crosses the limit's line", async (t) => {
  const result = bumper("slow", 30, "time.sleep(30)", "--move-time", "300ms");
  const page = await open(t, "slow.html");
  assert.deepEqual([failingMove(result), await step(page)], [30, 30]);
  const [, , verdict, time] = await texts(page, "[aria-current] > *");
  assert.equal(verdict, "✕ time-limit");
  assert(Math.abs(parseFloat(time) - parseFloat(result.message.match(/not done after (\S+)ms/)[1])) < 1);
  assert.equal(await text(page, ".slowest"), `slowest after the first: ${time}`);
  assert.match(await text(page, ".before"), /^continue\n/);
  assert.match((await texts(page, ".stderr.fresh span"))[0], /^thinking about move 30 /);
  const [bar, line] = await page.locator(".plot canvas").evaluate((canvas) => {
    const topOfRed = (x, width) => {
      const { data } = canvas.getContext("2d").getImageData(x, 0, width, canvas.height);
      const red = data.findIndex((value, at) => at % 4 === 0 && value > 150 && data[at + 1] < 60);
      return Math.floor(red / 4 / width);
    };
    return [topOfRed(canvas.width - 4, 1), topOfRed(canvas.width >> 1, 12)];
  });
  assert(bar >= 0 && bar < line, `the bar ends at ${bar} and the line is at ${line}`);
});

test("a traceback belongs to the move that crashed, and leaves the controls in sight", async (t) => {
  const result = bumper("crash", 5, "(lambda f: f(f))(lambda f: {}['lost'])");
  const page = await open(t, "crash.html");
  assert.equal(await step(page), failingMove(result));
  assert.match(await text(page, "[aria-current]"), /^5✕ crashed[\d.]+ [µm]?s$/);
  assert.equal((await texts(page, ".stderr b"))[0], "5");
  assert.match((await texts(page, ".stderr span"))[0], /move 5 .*Traceback.*KeyError: 'lost'/s);
  for (const selector of [".play", ".slider", ".link", ".map", ".stderr"]) {
    assert(await isInSight(page, selector), selector);
  }
});

test("a bot that never flushes is shown what it was sent", async (t) => {
  const bot = write("mute.sh", "printf east; cat > /dev/null");
  const result = played("mute", "maze", bot, "--case", "maze.txt");
  const page = await open(t, "mute.html");
  assert.deepEqual([result.verdict, await step(page)], ["stalled", failingMove(result)]);
  assert.equal(await text(page, ".before"), referee("replay", "mute.jsonl", "--sent"));
  assert.equal(await text(page, ".wrote"), "east");
});

test("each of 9,801 moves has its own stderr", async (t) => {
  const result = bumper("logs", 9801, "pass", "--max-moves", "9801");
  const page = await open(t, "logs.html");
  assert.equal(await step(page), result.steps);
  for (const wanted of [1, 1077, 5000, 8765, 9801]) {
    await page.getByLabel("Timeline").fill(String(wanted));
    assert.match((await texts(page, ".stderr.fresh span"))[0], new RegExp(` move ${wanted} `));
  }
});

test("a step whose stderr was dropped says so, and shows no older line", async (t) => {
  const bot = write(
    "noisy.py",
    `import sys
for move in range(1, 401):
    while input() != ".":
        pass
    print(f"move {move} ".ljust(49999, "."), file=sys.stderr)
    print("south", flush=True)
`,
  );
  played("noisy", "maze", bot, "--case", "maze.txt", "--max-moves", "400");
  const skipped = read("noisy.jsonl").match(/"skipped":(\d+)/)[1];
  const page = await open(t, "noisy.html", "#step=360");
  assert.match(await text(page, ".stderr"), new RegExp(`^\\[${skipped} bytes not kept, from step 336`));
  for (const wanted of ["335", "400"]) {
    await page.getByLabel("Timeline").fill(wanted);
    assert((await texts(page, ".stderr.fresh span"))[0].startsWith(`move ${wanted} `));
  }
});

test("a plain log shows no time or memory", async (t) => {
  const log = "continue\n |#\n @ \n---\n.\nsouth\n";
  const flags = ["--case", "maze.txt", "--max-moves", "1", "--html", "log.html"];
  referee("replay", write("session.log", log), ...flags);
  const page = await open(t, "log.html");
  assert.deepEqual(await texts(page, ".heading dt"), ["score", "invalid moves", "optimal", "steps"]);
  assert(await page.locator(".plot").isHidden());
  assert.doesNotMatch(await text(page, ".moves"), /µs/);
  assert((await pixels(page, ".map", "wall")) > 0);
});

test("every broken row and column is marked, and the verdict's stand out", async (t) => {
  write("empty.txt", "0".repeat(36));
  const rows = ["112122", "221211", "121212", "212121", "122211", "111222"];
  const result = played("rows", "takuzu", script("rows.sh", rows), "--case", "empty.txt");
  assert.match(result.message, /^column 1 has 4 cells of 1/);
  const page = await open(t, "rows.html");
  const marked = (kind) =>
    page.locator(".tables figure:nth-child(2) tr:has(td)").evaluateAll(
      (lines, name) =>
        lines.map(({ cells }) => [...cells].slice(1).map((cell) => (cell.matches(name) ? "x" : ".")).join("")),
      kind,
    );
  assert.deepEqual(await marked(".named"), ["x.....", "......", "x.....", "......", "x.....", "x....."]);
  assert.deepEqual(await marked(".offending"), ["x.....", "...x..", "x..x..", "......", "xxxx..", "xxxxxx"]);
});

test("a square that is too large stands beside a smallest, and an argument is shown", async (t) => {
  write("matrix.txt", "[[1,2],[3,4]]\n");
  const bot = script("large.sh", ["1 2 0 0", "3 4 0 0", "0 0 4 3", "0 0 2 1"]);
  const result = played("square", "centrosymmetric", bot, "--case", "matrix.txt", "--input", "arg");
  assert.equal(result.message, "side 4, but 3 is enough");
  const page = await open(t, "square.html");
  assert.deepEqual(await texts(page, ".tables h3"), ["matrix", "answer", "a smallest square"]);
  const smallest = JSON.parse(referee("solve", "centrosymmetric", "matrix.txt"));
  assert.deepEqual(await texts(page, ".tables figure:last-child td"), smallest.flat().map(String));
  assert.match(await page.locator(".extras").innerText(), /arguments were: '?\[\[1, ?2\], ?\[3, ?4\]\]/);
});
