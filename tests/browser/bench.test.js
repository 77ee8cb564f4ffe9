import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  MAZE,
  assertFitsWidth,
  at,
  open,
  read,
  referee,
  script,
  text,
  texts,
  write,
} from "./support.js";

const PROGRAMS = ["builtin:explorer", "builtin:wall-follower", script("idle.sh", ["north"])];
const FLAGS = ["--cases", "12", "--seed", "1", "--size", "4x4", "--by", "algorithm", "--json"];
const results = JSON.parse(referee("bench", "maze", ...PROGRAMS, ...FLAGS, "--run-dir", "bench"));

test("a benchmark's page has the figures that the command printed", async (t) => {
  const page = await open(t, "bench/report.html");
  for (const { name, score, score_interval: interval } of results.programs) {
    const cells = await texts(page, `[aria-label=Standings] tr:has(th:has-text("${name}")) td`);
    assert.deepEqual(cells.slice(0, 2), [
      score.toFixed(3),
      interval.map((end) => end.toFixed(3)).join(" to "),
    ]);
  }
  assert.match((await texts(page, ".comparisons p"))[1], /^explorer is better/);
  assert(
    (await texts(page, '[aria-label="Mean score by algorithm"] tbody th')).includes("kruskal"),
  );
  await page.setViewportSize({ width: 360, height: 700 });
  await assertFitsWidth(page);
});

test("a point of the scatter plot plays both programs side by side", async (t) => {
  const page = await open(t, "bench/report.html");
  await page.getByRole("combobox", { name: "Across" }).selectOption("explorer");
  await page.getByRole("combobox", { name: "Up" }).selectOption("idle");
  assert.equal(await page.locator(".scatter .failed").count(), 12);
  assert.match(
    await text(page, ".scatter + figcaption"),
    /^Of 12 cases, explorer scores more on 12 .* idle on 0/,
  );
  await page.locator(".scatter a").last().click();
  await page.locator(".pair").waitFor();
  assert.deepEqual(await texts(page, ".pane h2"), ["explorer", "idle"]);
  assert.match(await text(page, ".match-bar b"), /case 12$/);
});

test("a match that is too large to embed is named, with its command", async (t) => {
  const flags = ["--case", write("maze.txt", MAZE), "--max-moves", "40000", "--run-dir", "long"];
  referee("bench", "maze", write("north.sh", `yes ${"north".repeat(80)}`), ...flags);
  const page = await open(t, "long/report.html", "#on=maze.txt&entry=north");
  assert.match(await text(page, ".why"), /too large/);
  assert.match(
    await text(page, ".command"),
    /^referee replay .*long\/transcripts\/.*\.jsonl\.zst$/,
  );
});

test("200 entries on 130 cases: failures are embedded first, and the page says what it left out", async (t) => {
  // An entry that does not build has a result on every case, and takes no time to play.
  for (let entry = 1; entry < 200; entry++) write(`class/entry${entry}.c`, "#error no\n");
  const task =
    'name = "big"\ngame = "takuzu"\ncases = 130\nentries = ["builtin:reference", "class/*"]';
  referee("grade", write("big.toml", `seed = 1\n[[task]]\n${task}\n`), "--run-dir", "big");
  assert(read("big/report.html").length < 8 << 20);

  const page = await open(t, "big/report.html");
  assert.match(await text(page, ".notice"), /first 100 of 130 cases, and 25 later ones/);
  assert.match(await text(page, "footer"), /no room for more/);
  assert.equal(await page.locator(".grid td").count(), 200 * 40);
  assert.equal(await page.locator(".grid th + td.embedded").count(), 200);
  await page.getByRole("searchbox").fill("entry19");
  await page.getByRole("button", { name: "Later cases" }).click();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(".grid td").count(), 11 * 5);
  await page.locator(".grid td").last().click();
  assert.match(await text(page, ".summary .message"), /#error no/);
  assert.match(await text(page, ".command"), /entry199\/125-/);
});

test("the largest differences play, and are drawn apart from the points that do not", async (t) => {
  const flags = ["--cases", "600", "--seed", "1", "--size", "3x3", "--run-dir", "many"];
  referee("bench", "maze", "builtin:explorer", "builtin:wall-follower", ...flags);
  const scores = {};
  for (const match of JSON.parse(referee("report", "many", "--json")).matches) {
    scores[match.case] = Math.abs((scores[match.case] ?? 0) - match.score);
  }
  const tenth = Object.values(scores).sort((a, b) => b - a)[9];
  const page = await open(t, "many/report.html");
  const cases = (kind) =>
    page.locator(`.scatter a.${kind}`).evaluateAll((links) =>
      links.map((link) => new URLSearchParams(link.getAttribute("href")).get("on")),
    );
  const [playing, listed] = [await cases("plays"), await cases("listed")];
  assert.equal(playing.length + listed.length, 600);
  assert(listed.length > 0 && listed.every((name) => scores[name] <= tenth));
  const fill = (kind) =>
    page.locator(`.${kind} circle`).last().evaluate((node) => getComputedStyle(node).fill);
  assert.notEqual(await fill("plays"), await fill("listed"));
  await page.locator(".scatter a.plays").last().click();
  await page.locator(".pair").waitFor();
});

test("a baseline's matches play, even once its run is gone", async (t) => {
  const old = ["maze", "builtin:explorer", "--cases", "2", "--seed", "1", "--size", "4x4"];
  referee("bench", ...old, "--run-dir", "old");
  referee("bench", "maze", "builtin:wall-follower", "--baseline", "old", "--run-dir", "new");
  const [{ message }] = JSON.parse(referee("report", "old", "--json")).matches;
  fs.rmSync(at("old"), { recursive: true });
  referee("report", "new", "--output", "new.html");
  const page = await open(t, "new.html", "#on=1&entry=baseline:explorer&with=wall-follower");
  assert.deepEqual(await texts(page, ".pane h2"), ["baseline:explorer", "wall-follower"]);
  assert.equal((await texts(page, ".message"))[0], message);
  assert.match(referee("replay", "new", "--verify"), /agree/);
});

test("a program's score is plotted over its versions", async (t) => {
  for (const [note, bot] of [["<b>first</b>", "builtin:wall-follower"], ["second", "builtin:explorer"]]) {
    referee("bench", "maze", `bot=${bot}`, ...FLAGS, "--note", note, "--run-dir", "versions");
  }
  const { history } = JSON.parse(referee("report", "versions", "--history", "--json"));
  const page = await open(t, "versions/report.html");
  assert.deepEqual(await page.locator(".versions circle title").allTextContents(), [
    `v1 (<b>first</b>): ${history[0].score.toFixed(3)}`,
    `v2 (second): ${history[1].score.toFixed(3)}`,
  ]);
  await page.setViewportSize({ width: 360, height: 700 });
  await assertFitsWidth(page);
});

test("where lower wins, a failure is plotted and counted as a loss, and the labels have room", async (t) => {
  const judge = write("echoed.sh", 'echo "Score = $(cat "$2")"');
  const cases = [1, 2, 3].flatMap((size) => ["--case", write(`sizes/${size}.txt`, `${size}000000\n`)]);
  const programs = [write("steady.sh", "cat"), write("shaky.sh", "read n; [ $n != 3000000 ] && echo $n")];
  const flags = ["--convention", "score", "--judge", judge, "--objective", "min", "--scoring", "mean"];
  referee("bench", "external", ...programs, ...cases, ...flags, "--run-dir", "lowest");
  const page = await open(t, "lowest/report.html");
  assert.match(await text(page, ".scatter + figcaption"), /steady does better on 1 \(above the diagonal\) and shaky on 0/);
  assert.match(await text(page, '[aria-label=Standings] tr:has(th:has-text("shaky"))'), /without its failures/);
  const boxes = (selector) =>
    page.locator(selector).evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON()));
  const [[plot], [cross], [, title]] = await Promise.all([".scatter", ".scatter .failed", ".scatter .title"].map(boxes));
  assert((await boxes(".scatter circle")).every(({ top }) => cross.bottom < top));
  assert((await boxes(".scatter .end")).every(({ left }) => title.right < left));
  assert((await boxes(".scatter text")).every(({ left, right }) => plot.left <= left && right <= plot.right));
});
