import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HOSTILE,
  MAZE,
  WINNING_MOVES,
  assertFitsWidth,
  open,
  pixels,
  played,
  read,
  referee,
} from "./support.js";
import { script, settle, step, text, texts, write } from "./support.js";

function replayPage(name, ...play) {
  played(name, ...play);
  return `${name}.html`;
}

write("maze.txt", MAZE);
// Step 1 bumps into a wall, and step 3 collects the treasure.
const WALK = replayPage(
  "walk",
  "maze",
  script("walk.sh", ["south", ...WINNING_MOVES]),
  "--case",
  "maze.txt",
);

test("it opens on the ending, and says how the match went", async (t) => {
  const page = await open(t, WALK);
  assert.equal(await page.title(), "walk plays maze");
  assert.equal(await text(page, ".badge"), "✓ accepted");
  assert.equal(await text(page, ".message"), "won in 8 steps; the fewest is 7");
  assert.equal(await step(page), 8);
  assert.equal(await text(page, ".place"), "row 2, column 1");
  assert.equal(await text(page, ".after"), "finished\n8\n");
  assert((await pixels(page, ".strips canvas", "treasure")) > 0);
  assert((await pixels(page, ".strips canvas", "bad")) > 0);
  assert((await pixels(page, ".plot canvas", "bar")) > 0);
});

test("keys step, jump to marks and change the speed", async (t) => {
  const page = await open(t, WALK);
  for (const [key, wanted, place] of [
    ["Home", 0, "row 3, column 3"],
    ["ArrowLeft", 0, "row 3, column 3"],
    ["n", 1, "row 3, column 3"],
    ["n", 3, "row 2, column 4"],
    ["ArrowRight", 4, "row 3, column 4"],
    ["Shift+ArrowRight", 8, "row 2, column 1"],
    ["p", 3, "row 2, column 4"],
    ["End", 8, "row 2, column 1"],
  ]) {
    await page.keyboard.press(key);
    assert.deepEqual([key, await step(page), await text(page, ".place")], [key, wanted, place]);
  }
  await page.keyboard.press("+");
  assert.equal(await page.getByLabel("Speed").inputValue(), "10");
});

test("it plays by the clock, pauses, and stops at the end", async (t) => {
  const page = await open(t, WALK);
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await page.getByRole("button", { name: "Play" }).click();
  await page.clock.runFor(1100);
  assert.deepEqual([await step(page), await text(page, ".play")], [3, "Pause"]);
  await page.keyboard.press(" ");
  await page.clock.runFor(1000);
  assert.deepEqual([await step(page), await text(page, ".play")], [3, "Play"]);
  await page.locator("h2").click();
  await page.keyboard.press(" ");
  await page.clock.runFor(3000);
  assert.deepEqual([await step(page), await text(page, ".play")], [8, "Play"]);
});

test("the slider, the step box, a move and the plot all seek", async (t) => {
  const page = await open(t, WALK);
  await page.getByLabel("Timeline").fill("2");
  assert.deepEqual(await texts(page, ".exchange pre"), [
    "continue\n |#\n @ \n---\n.\n",
    "east\n",
    "continue\n|#|\n @|\n--+\n.\n",
  ]);
  await page.getByText("✕ invalid", { exact: true }).click();
  assert.equal(await step(page), 1);
  await page.locator(".step").fill("6");
  await page.keyboard.press("Enter");
  assert.equal(await step(page), 6);
  await page.locator(".plot canvas").click({ position: { x: 5, y: 30 } });
  assert.equal(await step(page), 1);
});

test("a link names a step and the switches", async (t) => {
  const page = await open(t, WALK, "#step=3&show=route");
  assert.equal(await step(page), 3);
  assert(await page.getByLabel("Optimal route").isChecked());
  await page.keyboard.press("ArrowRight");
  await page.waitForURL(/#step=4&show=route$/);
  assert.equal(
    await page.getByText("Link to this step").getAttribute("href"),
    "#step=4&show=route",
  );
  await page.evaluate(() => (location.hash = "step=999"));
  await page.locator('[aria-current][data-step="8"]').waitFor();
});

test("each switch changes the picture", async (t) => {
  const page = await open(t, WALK, "#step=4");
  const shows = async (colour) => (await pixels(page, ".map", colour)) > 50;
  const seen = async () => [await shows("fog-wall"), await shows("route")];
  assert.deepEqual(await seen(), [true, false]);
  await page.getByLabel("Bot’s view").check();
  await page.keyboard.press("r");
  assert.deepEqual(await seen(), [false, true]);
  await page.keyboard.press("End");
  assert.deepEqual([await shows("walked"), await shows("heat-hot")], [true, false]);
  await page.keyboard.press("h");
  assert.deepEqual([await shows("walked"), await shows("heat-hot")], [false, true]);
  assert.equal(await text(page, ".most-visits"), "3 visits");
});

test("what the bot has seen is taken back by a seek", async (t) => {
  const page = await open(t, WALK);
  const fog = [await pixels(page, ".map", "fog")];
  for (const key of ["Home", "End"]) {
    await page.keyboard.press(key);
    fog.push(await pixels(page, ".map", "fog"));
  }
  assert(fog[1] > fog[0] + 1000 && fog[2] === fog[0], String(fog));
});

test("both themes draw, and a phone needs no sideways scrolling", async (t) => {
  const page = await open(t, WALK, "", {
    colorScheme: "dark",
    viewport: { width: 360, height: 700 },
  });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const [dark, walls] = [await background(), await pixels(page, ".map", "wall")];
  await page.getByRole("button", { name: "Light theme" }).click();
  assert.notEqual(await background(), dark);
  assert(walls > 1000 && (await pixels(page, ".map", "wall")) > 1000);
  await assertFitsWidth(page);
});

test("whatever a bot writes or is called stays text", async (t) => {
  const bot = write(
    "<b>&lt;.sh",
    `say() { printf '\\033[2J\\377'; cat <<'END'\n${HOSTILE}\nEND\n}\nsay >&2; say; say`,
  );
  const page = await open(
    t,
    replayPage("hostile", "maze", bot, "--case", "maze.txt", "--max-moves", "1"),
  );
  assert.equal(await page.title(), "<b>&lt; plays maze");
  assert.equal(await text(page, "h2"), "<b>&lt;");
  for (const selector of [".wrote", ".stderr span"]) {
    assert.equal(await text(page, selector), `\\x1b[2J\\xff${HOSTILE}\n`);
  }
  assert.match(await text(page, ".message"), /<\/script><!--<img/);
  assert.equal(await page.locator("img").count(), 0);
});

test("the page's policy refuses a request", async (t) => {
  const page = await (await open(t, WALK)).context().browser().newPage();
  await page.setContent(read(WALK));
  const attempt = () =>
    fetch("data:,").then(
      () => "fetched",
      () => "refused",
    );
  assert.equal(await page.evaluate(attempt), "refused");
  await page.close();
});

test("stderr shows up to the step, with that move's part set apart", async (t) => {
  const lines = read("walk.jsonl").split("\n");
  lines.splice(-2, 0, '{"stderr":"early\\n","after":1}', '{"stderr":"late\\n","after":4}');
  referee("replay", write("notes.jsonl", lines.join("\n")), "--html", "notes.html");
  const page = await open(t, "notes.html", "#step=2");
  assert.deepEqual(await texts(page, ".stderr.fresh span"), ["early\n"]);
  await page.keyboard.press("End");
  assert.deepEqual(await texts(page, ".stderr:not(.fresh) span"), ["late\n", "early\n"]);
});

test("long stderr shows its end", async (t) => {
  const bot = write("chatty.sh", "seq 100 >&2");
  const page = await open(t, replayPage("chatty", "maze", bot, "--case", "maze.txt"));
  const [box, chunk] = await Promise.all(
    [".stderr", ".stderr span"].map((selector) => page.locator(selector).boundingBox()),
  );
  assert(chunk.y < box.y && chunk.y + chunk.height <= box.y + box.height);
});

test("a transcript that is cut short plays up to the cut and says so", async (t) => {
  write("cut.jsonl", read("walk.jsonl").split("\n").slice(0, 8).join("\n") + '\n{"rec');
  referee("replay", "cut.jsonl", "--html", "cut.html");
  const page = await open(t, "cut.html");
  assert.match(await text(page, ".notice"), /cut short after line 8/);
  assert.deepEqual([await step(page), await text(page, ".badge")], [3, "! no verdict"]);
});

test("a puzzle marks the given and the offending cells", async (t) => {
  write("board.txt", "0001100002001200\n");
  const bot = script("wrong.sh", ["2122112222111212"]);
  const page = await open(t, replayPage("puzzle", "takuzu", bot, "--case", "board.txt"));
  assert.deepEqual(await texts(page, ".tables h3"), ["board", "answer"]);
  assert.equal(await page.locator("td.given").count(), 10);
  assert.equal(
    await page.locator("td.named").getAttribute("title"),
    "row 1, column 4, given, offending, named, changed",
  );
  assert.equal(await text(page, ".wrote"), "2122112222111212\n");
});

test("a large puzzle opens on its fault, with the numbers of rows and columns", async (t) => {
  write("empty.txt", "0".repeat(900));
  const rows = Array.from({ length: 30 }, (_, row) => (row % 2 ? "21" : "12").repeat(15));
  rows[27] = `${rows[27].slice(0, 28)}11`;
  const page = await open(
    t,
    replayPage("large", "takuzu", script("large.sh", rows), "--case", "empty.txt"),
  );
  await page.waitForFunction(() => {
    const isSeen = (node) => {
      const { left, top, width, height } = node.getBoundingClientRect();
      return document.elementFromPoint(left + width / 2, top + height / 2) === node;
    };
    const lines = document.querySelector(".urgent table").rows;
    return [lines[28].cells[29], lines[28].cells[0], lines[0].cells[29]].every(isSeen);
  });
});

test("a game without a map shows its case and its dialogue", async (t) => {
  const judge = write("judge.sh", 'echo ready; read a; echo "got $a"; read b; exit 42');
  const bot = write("talker.sh", "read a; echo one; read b; echo two");
  const flags = ["--judge", judge, "--interactive", "--case", write("1.in", "the case\n")];
  const page = await open(t, replayPage("talk", "external", bot, ...flags));
  assert.equal(await text(page, ".tables pre"), "the case\n");
  assert.deepEqual(await texts(page, ".moves .line"), [
    "(start)",
    "→ ready",
    "one",
    "→ got one",
    "two",
    "→ ",
  ]);
  assert(await page.getByLabel("Heat map").isHidden());
});

test("100,000 moves in a large maze make a small page that follows the player", async (t) => {
  const flags = ["--seed", "7", "--size", "150x150", "--max-moves", "100000"];
  const file = replayPage("long", "maze", "builtin:random", ...flags);
  assert(read(file).length < read("long.jsonl").length / 3);
  const page = await open(t, file, "#step=99000");
  const elements = await page.locator("*").count();
  assert(elements < 400, `${elements} elements`);
  await page.keyboard.press(" ");
  await page.locator('[aria-current][data-step="100000"]').waitFor();
  for (const wanted of ["0", "50000"]) {
    await page.getByLabel("Timeline").fill(wanted);
    assert(
      (await pixels(page, ".map", "accent")) > 50,
      `the player is off the canvas at step ${wanted}`,
    );
  }
  const walked = await pixels(page, ".map", "walked");
  await page.keyboard.press("f");
  await settle(page);
  assert((await pixels(page, ".map", "walked")) < walked / 10);
});
