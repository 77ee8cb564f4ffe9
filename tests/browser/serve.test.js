// The contest page as `referee serve` sends it, and the page that an interrupted run leaves.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { MAZE, WINNING_MOVES, at, open, referee, script, serve, start } from "./support.js";
import { step, text, texts, write } from "./support.js";

const CONTEST = `name = "Class"
seed = 1
[limits]
start-time = "10m"
[[task]]
name = "maze"
game = "maze"
entries = ["entries/*"]
case-files = ["../maze.txt"]
`;
write("maze.txt", MAZE);

function contest(name) {
  script(`${name}/entries/ada.sh`, ["south", ...WINNING_MOVES]);
  script(`${name}/entries/bob.sh`, ["south"]);
  return write(`${name}/referee.toml`, CONTEST);
}

/** The end of grading redraws the page, which would lose a click. */
const graded = (page) => page.locator('.brand[data-live="live"]').waitFor();
const row = (page, words) => page.locator(".sheet tbody tr", { hasText: words });

test("a late entry appears while the reader keeps their order and search", async (t) => {
  const page = await open(t, await serve(contest("late"), "--grade"));
  await row(page, /^1ada0\.875/).waitFor();
  await row(page, /^2bob0\.000/).waitFor();
  await graded(page);
  await page.getByRole("button", { name: "Entry" }).click();
  await page.getByRole("searchbox").fill("a");
  script("late/entries/zara.sh", WINNING_MOVES);
  await row(page, /^1zara1\.000/).waitFor();
  assert.deepEqual(await texts(page, ".sheet tbody th"), ["ada", "zara"]);
  assert.deepEqual(await texts(page, ".grid tbody th"), ["ada", "zara"]);
  assert.equal(await page.locator("input:focus").inputValue(), "a");
  assert.equal(await page.title(), "Class");

  write("late/referee.toml", CONTEST.replace("game =", "gamme ="));
  assert.match(await text(page, ".server"), /^Not up to date: .*line 7.*gamme/s);
  assert.equal(await row(page, "zara").count(), 1);
  assert.equal(await page.locator(".brand").getAttribute("data-live"), "behind");
  write("late/referee.toml", CONTEST);
  await page.locator(".server").waitFor({ state: "detached" });
});

test("an open replay stays through others' updates, and follows its own bot's edit", async (t) => {
  const page = await open(t, await serve(contest("edit"), "--grade"));
  await row(page, /^1ada0\.875/).waitFor();
  await graded(page);
  await page.locator(".grid td").first().click();
  assert.equal(await text(page, ".message"), "won in 8 steps; the fewest is 7");
  await page.locator(".player").evaluate((node) => (node.id = "first"));
  script("edit/entries/cy.sh", ["north"]);
  await page.locator(".contest-heading", { hasText: "3 matches" }).waitFor({ state: "attached" });
  assert.equal(await page.locator("#first").count(), 1);
  script("edit/entries/ada.sh", WINNING_MOVES);
  await page.locator(".message", { hasText: "won in 7 steps" }).waitFor();
  await page.locator("#back").click();
  await row(page, /^1ada1\.000/).waitFor();
});

test("a page whose server has gone, or has drawn another secret, is not live", async (t) => {
  referee("grade", contest("gone"), "--run-dir", "gone-run");
  const first = start("serve", "gone-run", "--port", "0");
  const address = String((await once(first.child.stdout, "data"))[0]).trim();
  const page = await open(t, address, "", { expected: /Failed to load resource/ });
  await graded(page);
  assert.equal(await page.evaluate(() => document.cookie), "");
  first.child.kill("SIGINT");
  await first.ended;
  await page.locator('.brand[data-live="offline"]').waitFor();
  start("serve", "gone-run", "--port", new URL(address).port);
  await page.locator(".server", { hasText: "open the address that it printed" }).waitFor();
  assert.equal(await page.locator(".brand").getAttribute("data-live"), "behind");
  assert.equal(await row(page, "ada").count(), 1);
});

test("any match opens, however far beyond the grid's first cases", async (t) => {
  // An entry that does not build has a result on every case, and takes no time to play.
  for (let entry = 1; entry < 100; entry++) write(`wide/entry${entry}.c`, "#error no\n");
  const task = 'name = "big"\ngame = "maze"\ncases = 45\nentries = ["builtin:explorer", "wide/*"]';
  referee("grade", write("big.toml", `seed = 1\n[[task]]\n${task}\n`), "--run-dir", "big");
  const report = JSON.parse(referee("report", "big", "--json", "--entry", "explorer"));
  const address = await serve("big");
  const page = await open(t, address, "#task=big&on=44&entry=explorer");
  assert.equal(await text(page, ".message"), report.matches[43].message);
  await page.getByText("Next ›").click();
  await page.locator(".match-bar b", { hasText: "case 45" }).waitFor();
  assert.equal(await step(page), report.matches[44].steps);
  await page.locator("#back").click();
  await page.getByRole("button", { name: "Next batch" }).click();
  await page.locator(".window", { hasText: "to 45 of 45" }).waitFor();
  assert.deepEqual(await texts(page, ".grid thead th"), ["Case", "41", "42", "43", "44", "45"]);
});

test("an interrupted regrade leaves a dated page with provisional ranks and no medal", async (t) => {
  referee("grade", contest("cut"), "--run-dir", "cut-run");
  assert.equal(await (await open(t, "cut-run/report.html")).locator("[data-rank]").count(), 2);
  write("cut/entries/new.sh", "sleep 300");
  const { child, ended } = start("grade", "cut/referee.toml", "--run-dir", "cut-run");
  while (!fs.existsSync(at("cut-run/transcripts/maze/new"))) await sleep(20);
  child.kill("SIGINT");
  await ended;
  const page = await open(t, "cut-run/report.html");
  assert.deepEqual(await texts(page, ".rank"), ["1?", "2?", "–"]);
  assert.equal(await page.locator("[data-rank]").count(), 0);
  assert.match(await text(page, ".contest-heading"), /as of 20\d\d-.* UTC.*ranks are provisional/);
});
