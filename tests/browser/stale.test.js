// A served page never shows what is no longer so without saying it.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { MAZE, WINNING_MOVES, at, open, referee, script, serve, start, text, texts, write } from "./support.js";

write("maze.txt", MAZE);
const MAZE_TASK = 'game = "maze"\nsample-files = ["../maze.txt"]';
const NOT_FOUND = { expected: /404/ };

function contest(name, task = MAZE_TASK) {
  const head = 'seed = 1\n[limits]\ntime = "10m"\n[[task]]\nname = "task"\nentries = ["entries/*"]';
  return write(`${name}/referee.toml`, `${head}\n${task}\n`);
}

/** An entry that wastes a move on each of `words`, and then wins. */
const enter = (name, entry, ...words) => script(`${name}/entries/${entry}.sh`, [...words, ...WINNING_MOVES]);
const remove = (name, entry) => fs.rmSync(at(`${name}/entries/${entry}.sh`));
const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
const state = (page, word) => page.locator(`.brand[data-live="${word}"]`).waitFor();

/** A headless browser has no tabs to hide behind, so the page is told what it would be told. */
function setHidden(page, value) {
  return page.evaluate((isHidden) => {
    Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
}

for (const flags of [[], ["--public"]]) {
  test(`a match that is played again with the same result reloads, in a hidden tab too ${flags}`, async (t) => {
    const name = `again${flags.length}`;
    enter(name, "ada", "dance");
    const grade = () => referee("grade", contest(name), "--run-dir", `${name}/run`);
    grade();
    const page = await open(t, await serve(`${name}/run`, ...flags), "#on=../maze.txt&entry=ada&step=1");
    await shows(page, ".wrote", "dance");
    enter(name, "ada", "sing");
    grade();
    await shows(page, ".wrote", "sing");
    await setHidden(page, true);
    enter(name, "ada", "whistle");
    grade();
    await shows(page, ".wrote", "whistle");
  });
}

test("an open match follows its rivals, says when its entry has gone, and takes it back", async (t) => {
  enter("rivals", "ada", "dance");
  enter("rivals", "bob");
  const page = await open(t, await serve(contest("rivals"), "--grade"), "#on=../maze.txt&entry=ada", NOT_FOUND);
  await shows(page, ".message", "won in 8 steps");
  await shows(page, "#rival", "bob (score 1)");
  await state(page, "live");
  await page.locator(".player").evaluate((node) => (node.id = "first"));
  await page.locator("#rival").focus();
  remove("rivals", "bob");
  await shows(page, "#rival:focus", /^nobody$/);
  enter("rivals", "cy", ...Array(7).fill("sing"));
  await shows(page, "#rival:focus", /^nobodycy \(score 0\.5\)$/);
  assert.equal(await page.locator("#first").count(), 1);

  remove("rivals", "ada");
  assert.equal(await text(page, ".astray"), "The entry “ada” has gone. What follows is how it was before.");
  assert.equal(await page.locator("#first").count(), 1);
  enter("rivals", "ada");
  await shows(page, ".message", "won in 7 steps");
  assert.equal(await page.locator(".astray").count(), 0);

  await page.locator("#rival").selectOption("cy (score 0.5)");
  await page.locator(".pair").waitFor();
  remove("rivals", "cy");
  assert.equal(await text(page, ".astray"), "The entry “cy” has gone.");
  assert.deepEqual(await texts(page, ".pane h2"), ["ada"]);
});

test("an update neither closes the open list of rivals nor chooses from it", async (t) => {
  for (const entry of ["ada", "bob"]) enter("menu", entry);
  const page = await open(t, await serve(contest("menu"), "--grade"), "#on=../maze.txt&entry=ada", NOT_FOUND);
  await shows(page, "#rival", "bob (score 1)");
  await page.locator("#rival").press("Space");
  await shows(page, "#rival:open");
  await page.keyboard.press("ArrowDown");
  enter("menu", "cy");
  await shows(page, ".contest-heading", "3 entrants · 3 matches");
  await page.keyboard.press("Enter");
  await shows(page, "#rival", "cy (score 1)");
  await shows(page, "#rival option:checked", "bob");
  assert.equal(await page.locator("#rival:open").count(), 0);
});

test("a tournament's match and a pair's list follow the rival's edits", async (t) => {
  const ask = "printf '###Input %s\\nbid\\n###Output %s 1\\n' $seat $seat; read bid$seat";
  write("duel/judge.sh", `read start; for seat in 0 1; do ${ask}; done; echo "###Scores $bid0 $bid1"`);
  write("duel/open.in", "");
  const bid = (entry, value) => write(`duel/entries/${entry}.sh`, `read turn; echo ${value}`);
  bid("ada", 5);
  bid("bob", 3);
  const task = 'game = "external"\nsample-files = ["open.in"]\nrules = { judge = "judge.sh", convention = "seats" }';
  const address = await serve(contest("duel", task), "--grade", "--public");
  const pair = await open(t, address, "#entry=ada&against=bob", NOT_FOUND);
  const match = await open(t, address, "#on=open.in&entry=ada&seating=bob+v+ada", NOT_FOUND);
  await shows(pair, ".card .figures", "wins2draws0losses0");
  await shows(match, "#seating option:checked", "bob v ada (won)");

  bid("bob", 7);
  bid("cy", 5);
  await shows(pair, ".card .figures", "wins0draws0losses2");
  await shows(pair, "#against", "cy");
  await shows(match, "#seating", /bob v ada \(lost\)cy v ada \(drew\)/);
  assert.deepEqual((await texts(match, ".place-won")).map(parseFloat), [1, 2]);

  remove("duel", "bob");
  await shows(pair, ".astray", "The entry “bob” has gone.");
  await shows(match, ".astray", "The match “bob v ada” has gone");
});

test("an update keeps the focus on the same entrant, wherever its row goes", async (t) => {
  script("focus/entries/mia.sh", ["north"]);
  script("focus/entries/ned.sh", ["south"]);
  const page = await open(t, await serve(contest("focus"), "--grade"));
  await shows(page, ".sheet", /mia.*quit.*ned.*quit/);
  await state(page, "live");
  const focused = () =>
    page.evaluate(() => {
      const { activeElement: node } = document;
      return [node.tagName, node.closest("tr")?.querySelector("th").textContent];
    });
  const overtake = async (entry) => {
    script(`focus/entries/${entry}.sh`, ["east"]);
    await shows(page, ".sheet tbody tr", new RegExp(`${entry}.*quit`));
    await state(page, "live");
  };

  await page.locator('.sheet tr:has-text("mia") .failure a').focus();
  await overtake("cy");
  assert.deepEqual(await focused(), ["A", "mia"]);
  await page.locator('.grid tr:has-text("mia") td').click();
  await page.locator(".player").waitFor();
  script("focus/entries/bob.sh", ["east"]);
  await shows(page, "#rival", "bob (quit)");
  await page.goBack();
  await page.locator(".grid td:focus").waitFor();
  assert.deepEqual(await focused(), ["TD", "mia"]);
  await overtake("ada");
  assert.deepEqual(await focused(), ["TD", "mia"]);
  assert.equal(await page.locator(".grid [tabindex]").count(), 1);

  remove("focus", "mia");
  await page.locator('.grid tr:has-text("mia")').waitFor({ state: "detached" });
  assert.deepEqual(await focused(), ["DIV", undefined]);
});

test("a page is not live while its server is silent, nor once it has ended behind a hidden tab", async (t) => {
  enter("silent", "ada");
  referee("grade", contest("silent"), "--run-dir", "silent/run");
  const { child, ended } = start("serve", "silent/run", "--port", "0");
  t.after(() => child.kill("SIGCONT"));
  const address = String((await once(child.stdout, "data"))[0]).trim();
  const page = await open(t, address, "", { expected: /Failed to load resource/ });
  await state(page, "live");
  assert.match(await text(page, "footer"), /follows the run/);
  // Its connections stay open, as when its machine sleeps or the network is cut.
  child.kill("SIGSTOP");
  await state(page, "offline");
  assert.doesNotMatch(await text(page, "footer"), /follows the run/);
  child.kill("SIGCONT");
  await state(page, "live");

  await setHidden(page, true);
  child.kill("SIGINT");
  await ended;
  await state(page, "offline");
});
