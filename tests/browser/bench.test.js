import assert from "node:assert/strict";
import { test } from "node:test";
import {
  MAZE,
  assertFitsWidth,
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
  const flags = ["--case", write("maze.txt", MAZE), "--max-moves", "20000", "--run-dir", "long"];
  referee("bench", "maze", write("north.sh", "yes north"), ...flags);
  const page = await open(t, "long/report.html", "#case=1&entry=north");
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
