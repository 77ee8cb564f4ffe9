import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFitsWidth, open, referee, script, text, texts, write } from "./support.js";

const PROGRAMS = ["builtin:reference", "builtin:random", script("<b>lost.sh", ["north", "stay"])];
const FLAGS = ["--cases", "6", "--seed", "1", "--size", "8x8", "--move-time", "1m", "--json"];
const results = JSON.parse(
  referee("bench", "light-cycles", ...PROGRAMS, ...FLAGS, "--run-dir", "tournament"),
);

test("a tournament's page has the ratings and results that the command printed", async (t) => {
  const page = await open(t, "tournament/report.html");
  assert.match(await text(page, ".contest-heading"), /3 programs · 36 matches/);
  for (const { name, elo, wins, draws, losses, against } of results.programs) {
    const row = (table) => texts(page, `[aria-label="${table}"] tr:has(th:text-is("${name}")) td`);
    const [rating, , ...tally] = await row("Ratings");
    assert.equal(Number(rating.replace("−", "-")), Math.round(elo));
    assert.deepEqual(tally.map(Number), [wins, draws, losses]);
    const met = Object.values(against).map((one) => `${one.wins}–${one.draws}–${one.losses}`);
    assert.deepEqual((await row("Cross table")).filter(Boolean), met);
  }
  assert.match(await text(page, "p:has-text('The first seat')"), /where 0.5 is even/);
  await page.setViewportSize({ width: 360, height: 700 });
  await assertFitsWidth(page);
});

test("the grid shows a loss as a score, and not as a tick", async (t) => {
  const loser = write("loser.sh", `while read -r line; do [ "$line" = . ] && echo north; done`);
  referee("bench", "light-cycles", PROGRAMS[0], loser, ...FLAGS, "--run-dir", "rout");
  const page = await open(t, "rout/report.html");
  const cells = async (name) => new Set(await texts(page, `.grid tr[data-place="${name}"] td`));
  assert.deepEqual([await cells("reference"), await cells("loser")], [new Set(["100"]), new Set(["0"])]);
});

test("an entry's worst case opens the replay of a match against a rival", async (t) => {
  const page = await open(t, "tournament/report.html");
  await page.locator('[aria-label=Standings] tr:has(th:has-text("random")) .worst a').first().click();
  await page.locator(".slider").waitFor();
  assert.match(await text(page, ".player"), /reference/);
});
