// A short pass over both pages and the server in Firefox: `npm run test:firefox`.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { engine, playedBoardGame, playedScored } from "./judged.js";
import { MAZE, WINNING_MOVES, at, findProgram, played, script, serve, write } from "./referee.js";

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
  defaultViewport: { width: 1280, height: 800 },
  timeout: 120_000,
});
after(() => browser.close());

async function open(t, address) {
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  t.after(async () => {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/firefox.png` });
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

async function shows(page, selector, words) {
  const holds = (query, wanted) => document.querySelector(query)?.textContent.includes(wanted);
  while (!(await page.evaluate(holds, selector, words))) await page.evaluate(() => new Promise(requestAnimationFrame));
}

write("maze.txt", MAZE);
const PATIENCE = { timeout: 120_000 };

test("the contest page follows the server, and plays a match", PATIENCE, async (t) => {
  script("entries/ada.sh", ["south", ...WINNING_MOVES]);
  const task = 'name = "maze"\ngame = "maze"\nentries = ["entries/*"]\ncase-files = ["maze.txt"]';
  write("referee.toml", `seed = 1\n[[task]]\n${task}\n`);
  const page = await open(t, await serve("--grade"));
  await shows(page, ".sheet", "1ada0.875");
  script("entries/zoë.sh", WINNING_MOVES);
  await shows(page, ".sheet", "1zoë1.000");
  // The end of grading redraws the grid, which would lose a click.
  await page.waitForSelector('.brand[data-live="live"]');
  await page.type("[type=search]", "zoe");
  await page.click(".grid td");
  await shows(page, ".message", "won in 7 steps");
});

test("a cell of the cross table leads to a loss, which reloads when it is played again", PATIENCE, async (t) => {
  const ask = "printf '###Input %s\\nbid\\n###Output %s 1\\n' $seat $seat; read bid$seat";
  write("duel/judge.sh", `read start; for seat in 0 1; do ${ask}; done; echo "###Scores $bid0 $bid1"`);
  write("duel/open.in", "");
  const bid = (entry, value) => write(`duel/entries/${entry}.sh`, `read turn; echo ${value}`);
  bid("ada", 11);
  bid("bob", 22);
  const task = 'name = "duel"\ngame = "external"\nentries = ["entries/*"]\nsample-files = ["open.in"]';
  const rules = 'rules = { judge = "judge.sh", convention = "seats" }';
  write("duel/referee.toml", `seed = 1\n[limits]\ntime = "2m"\n[[task]]\n${task}\n${rules}\n`);
  const page = await open(t, await serve("duel/referee.toml", "--grade", "--public"));
  await shows(page, '[aria-label="Cross table"]', "0–0–2");
  await page.waitForSelector('.brand[data-live="live"]');
  await page.click("a.badge.bad");
  await shows(page, '[aria-label="Matches of the pair"]', "ada v boblost");
  await page.click('[aria-label="Matches of the pair"] a');
  await shows(page, ".player", "points11");
  bid("ada", 12);
  await shows(page, ".player", "points12");
});

test("a replay shows its failing move, draws, and obeys its keys", PATIENCE, async (t) => {
  const bot = write("crash.sh", "echo east; echo north; head -n 15 > /dev/null; echo doom >&2; exit 3");
  assert.match(played("crash", "maze", bot, "--case", "maze.txt").message, /^at move 3/);
  const page = await open(t, pathToFileURL(at("crash.html")).href);
  await shows(page, "[aria-current]", "3✕ crashed");
  await shows(page, ".stderr.fresh", "3doom");
  const drawn = await page.$eval(".map", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
  assert(drawn > 8, `${drawn} colours`);
  assert(await page.$eval(".play", (node) => node.getBoundingClientRect().bottom <= innerHeight));
  await page.click("[name=heat]");
  await page.keyboard.press("Home");
  await shows(page, "[aria-current]", "(start)");
  await page.keyboard.press(" ");
  await shows(page, "[aria-current]", "crashed");
  assert(await page.$eval("[name=heat]", (box) => box.checked));
});

test("a match of two says how it ended, and opens where it went wrong, also when written anew", PATIENCE, async (t) => {
  playedBoardGame("duel", engine("ada"), engine("bob", 4, "exit 3"));
  const page = await open(t, pathToFileURL(at("duel.html")).href);
  await shows(page, ".result", "ada wins; seat 2 (bob) failed");
  await shows(page, '[aria-pressed="true"]', "bobBlack");
  await shows(page, ".message", "at move 4");
  await shows(page, "[aria-current]", "4✕ crashed");
  playedBoardGame("duel", engine("ada", 7, "exit 3"), engine("bob"));
  await page.reload();
  await shows(page, '[aria-pressed="true"]', "adaWhite");
  await shows(page, "[aria-current]", "7✕ crashed");
});

test("a drawing without a size is fitted to its frame", PATIENCE, async (t) => {
  playedScored("drawn", `echo '<svg><circle cx="60" cy="60" r="50"/><circle cx="1900" cy="2900" r="50"/></svg>' > a.svg`);
  const page = await open(t, pathToFileURL(at("drawn.html")).href);
  await page.waitForSelector(".drawing.fitted");
  const isWhole = await page.$eval("iframe", ({ contentDocument, clientWidth, clientHeight }) => {
    const { right, bottom } = contentDocument.querySelector("circle:last-child").getBoundingClientRect();
    return right > 100 && right <= clientWidth && bottom <= clientHeight;
  });
  assert(isWhole);
});
