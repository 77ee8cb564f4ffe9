import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  HOSTILE,
  MAZE,
  WINNING_MOVES,
  assertFitsWidth,
  at,
  open,
  read,
  referee,
} from "./support.js";
import { script, shell, step, text, texts, write } from "./support.js";

const HIDDEN_BOARD = "0001100002001200";
write("sample.txt", MAZE);
// The same moves win it.
write("secret-maze.txt", MAZE.replace("+---+", "+-+-+"));
write("secret-board.txt", HIDDEN_BOARD);
script("maze/quick.sh", WINNING_MOVES);
script("maze/slow.sh", [...Array(7).fill("south"), ...WINNING_MOVES]);
script("maze/<img src=x>.sh", [HOSTILE]);
script("takuzu/slow.sh", ["2121112222111212"]);
write("takuzu/leaky.sh", 'read board; echo "saw $board" >&2; echo "saw $board"');
write(
  "referee.toml",
  `name = "</title><b>Cup"
seed = "the-secret-seed"
[[task]]
name = "maze"
game = "maze"
entries = ["maze/*"]
sample-files = ["sample.txt"]
case-files = ["secret-maze.txt"]
rules = { max-moves = 14 }
[[task]]
name = "golf"
game = "takuzu"
entries = ["takuzu/*"]
case-files = ["secret-board.txt"]
scoring = "golf"
`,
);
referee("grade", "--run-dir", "it's a run");
const PAGE = "it's a run/report.html";

const names = (page) => texts(page, ".sheet:visible tbody th");
const row = (page, name) =>
  page.locator(".grid:visible tr", { has: page.getByText(name, { exact: true }) });
const sampleColumn = async (page) =>
  (await texts(page, ".grid:visible thead th")).indexOf("sample.txt") - 1;

function report(file, ...flags) {
  referee("report", "it's a run", "--format", "html", "--output", file, ...flags);
  return file;
}

test("the overall table adds up the tasks", async (t) => {
  const page = await open(t, PAGE);
  assert.deepEqual(
    [await page.title(), await text(page, "h1")],
    ["</title><b>Cup", "</title><b>Cup"],
  );
  const cells = await texts(page, ".sheet tbody tr:nth-child(-n+2) > *");
  assert.deepEqual(cells, [
    "1",
    "slow",
    "1,500.0",
    "500.0",
    "1,000.0",
    "2",
    "quick",
    "1,000.0",
    "1,000.0",
    "missing",
  ]);
});

test("standings sort both ways, and the grid follows", async (t) => {
  const page = await open(t, PAGE);
  await page.getByRole("link", { name: "maze", exact: true }).click();
  await page.locator(".grid").waitFor();
  assert.deepEqual(await names(page), ["quick", "slow", "<img src=x>"]);
  await page.getByRole("button", { name: "Entry" }).click();
  assert.deepEqual(await names(page), ["<img src=x>", "quick", "slow"]);
  await page.keyboard.press("Enter");
  assert.deepEqual(await texts(page, ".grid tbody tr > *"), [
    "slow",
    "50",
    "50",
    "quick",
    "100",
    "100",
    "<img src=x>",
    "QU",
    "QU",
  ]);
  assert.equal(await text(page, '[aria-sort="descending"]'), "Entry");
  assert.equal(
    await page.locator(".histogram").first().getAttribute("aria-label"),
    "2 matches from 0.5 to 0.55",
  );
  assert.equal(await page.locator("img").count(), 0);
});

test("an entry without a score sorts last either way", async (t) => {
  const page = await open(t, PAGE, "#task=golf");
  for (let click = 0; click < 2; click++) {
    await page.getByRole("button", { name: "Score" }).click();
    assert.deepEqual(await names(page), ["slow", "leakyunranked: not every case is accepted"]);
  }
});

test("a click on a match opens its replay, and a second entry plays beside it", async (t) => {
  const page = await open(t, PAGE, "#task=maze");
  await row(page, "quick").locator("td").first().click();
  assert.equal(await text(page, ".message"), "won in 7 steps; the fewest is 7");
  await page.getByLabel("Side by side with").selectOption("slow (score 0.5)");
  await page.locator(".pair").waitFor();
  assert.deepEqual([await texts(page, ".pane h2"), await step(page)], [["quick", "slow"], 14]);
  await page.getByLabel("Timeline").fill("9");
  assert.deepEqual(await texts(page, ".place"), ["row 2, column 1", "row 2, column 4"]);
  await page.waitForURL(/with=slow&step=9$/);
  await page.reload();
  assert.deepEqual([await step(page), await page.locator(".map").count()], [9, 2]);
});

test("choosing a second entry keeps the step and the switches", async (t) => {
  const page = await open(t, PAGE, "#task=maze&on=sample.txt&entry=quick");
  for (const key of ["Home", "ArrowRight", "h"]) await page.keyboard.press(key);
  await page.getByLabel("Side by side with").selectOption("slow (score 0.5)");
  await page.locator(".pair").waitFor();
  assert.deepEqual([await step(page), await page.getByLabel("Heat map").isChecked()], [1, true]);
});

test("the keyboard alone reaches a replay, and comes back to the same cell", async (t) => {
  const page = await open(t, PAGE, "#task=maze");
  await page.getByLabel("Only cases with a failure").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowDown", "End"])
    await page.keyboard.press(key);
  assert.match(await text(page, ".readout"), /^<img src=x> on s.*: quit · score 0/);
  await page.keyboard.press("Enter");
  await page.getByLabel("Step back").click();
  assert.equal(await text(page, ".wrote"), `${HOSTILE}\n`);
  await page.goBack();
  await page.locator(".grid tr:last-child td:last-child:focus").waitFor();
  assert.equal(await page.locator(".player").count(), 0);
});

test("a first failure links to its match", async (t) => {
  const page = await open(t, PAGE, "#task=golf");
  await page.getByRole("link", { name: "secret-board.txt" }).click();
  assert.equal(await text(page, ".stderr span"), `saw ${HIDDEN_BOARD}\n`);
});

test("a link to nothing shows the standings", async (t) => {
  const page = await open(t, PAGE, "#task=maze&on=99&entry=constructor&step=x");
  assert.equal((await names(page)).length, 3);
  assert.equal(await text(page, ".astray"), "This link names the case “99”, which is not in this report.");
});

test("every view fits a phone, in the dark", async (t) => {
  for (const link of [
    "",
    "#task=maze",
    "#task=maze&on=sample.txt&entry=quick&with=slow",
    "#task=golf&on=secret-board.txt&entry=slow&with=leaky",
  ]) {
    await assertFitsWidth(
      await open(t, PAGE, link, { colorScheme: "dark", viewport: { width: 360, height: 700 } }),
    );
  }
});

test("a public page holds the sample's replays and nothing of a hidden case", async (t) => {
  const file = report("public.html", "--public");
  // A view of the hidden maze, as JSON writes it.
  const secrets = [HIDDEN_BOARD, "secret-maze", "secret-board", "\\n-+-\\n.", ".jsonl", "a run"];
  assert.deepEqual(
    secrets.filter((secret) => read(PAGE).includes(secret)),
    secrets,
  );
  assert.deepEqual(
    [...secrets, "the-secret-seed"].filter((secret) => read(file).includes(secret)),
    [],
  );

  assert.match(await text(await open(t, PAGE), ".private"), /holds hidden cases/);

  const page = await open(t, file, "#task=maze");
  assert.deepEqual(await texts(page, ".private"), []);
  const sample = await sampleColumn(page);
  const ids = await page
    .locator("script[id^=replay]")
    .evaluateAll((all) => all.map(({ id }) => id));
  assert.deepEqual(
    ids.sort(),
    [0, 1, 2].map((entry) => `replay-0-${entry}-${sample + 1}`),
  );
  await row(page, "slow")
    .locator("td")
    .nth(1 - sample)
    .click();
  assert.match(await text(page, ".why"), /This case is hidden/);
  assert.deepEqual(await texts(page, ".summary dt"), ["score", "CPU"]);
  await page.goBack();
  await row(page, "slow").locator("td").nth(sample).click();
  assert.equal(await step(page), 14);
});

test("a narrowed report says so, even when nothing is left", async (t) => {
  const page = await open(t, report("narrow.html", "--task", "maze", "--entry", "slow"));
  assert.deepEqual(
    [await names(page), await text(page, ".notice")],
    [["slow"], "This report is narrowed to maze, slow."],
  );
  assert.equal(await page.locator("script[id^=replay]").count(), 2);
  const empty = await open(t, report("empty.html", "--verdict", "stalled"));
  assert.equal(await text(empty, ".notice"), "No match fits the filters.");
});

test("missing and damaged transcripts are explained, with a command that works once they are back", async (t) => {
  const [lost, spoiled] = ["quick", "slow"].map((entry) =>
    at(`it's a run/transcripts/maze/${entry}`),
  );
  for (const folder of [lost, spoiled]) fs.cpSync(folder, `${folder}.kept`, { recursive: true });
  fs.rmSync(lost, { recursive: true });
  for (const name of fs.readdirSync(spoiled)) write(`${spoiled}/${name}`, "rubbish");
  report("damaged.html");
  for (const folder of [lost, spoiled]) fs.cpSync(`${folder}.kept`, folder, { recursive: true });

  const page = await open(t, "damaged.html", "#task=maze&on=sample.txt&entry=quick&with=slow");
  assert.match(
    (await texts(page, ".why")).join(),
    /transcript is missing.*transcript cannot be read/,
  );
  assert.match(await text(page, "footer"), /holds 4 replays.*leaves out 4/);
  assert.match(shell(`${(await texts(page, ".command"))[1]} --verify`), /won in 14 steps/);
});
