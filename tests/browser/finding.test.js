// Any match can be found: by its pair, by a search, by an order, or by a point of the plot.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MAZE, WINNING_MOVES, assertFitsWidth, open, read, referee, script, serve } from "./support.js";
import { settle, text, texts, write } from "./support.js";

// The higher bid wins, except on the case `upset`, where the lower one does.
write(
  "auction.sh",
  `read start
for seat in 0 1; do printf '###Input %s\\nbid\\n###Output %s 1\\n' $seat $seat; read bid$seat; done
if grep -q upset "$1"; then echo "###Scores $bid1 $bid0"; else echo "###Scores $bid0 $bid1"; fi`,
);
const bidder = (name, bid) => write(name, `read turn; echo "plan of ${bid}" >&2; echo ${bid}`);
["ada", "O'Brien", "Jean-Luc"].forEach((name, index) => bidder(`bidders/${name}.sh`, 3 - index));
write("open.in", "usual\n");
write("hidden/usual.in", "usual\n");
write("hidden/upset.in", "upset\n");
const auction = (name) => `[[task]]
name = "${name}"
game = "external"
entries = ["bidders/*"]
sample-files = ["open.in"]
case-files = ["hidden/*.in"]
rules = { judge = "auction.sh", convention = "seats" }
`;
write("cup.toml", `name = "Cup"\nseed = 1\n[limits]\ntime = "2m"\n${auction("spring")}${auction("autumn")}`);
const printed = referee("grade", "cup.toml", "--run-dir", "cup");

function report(run, file, ...flags) {
  referee("report", run, "--format", "html", "--output", file, ...flags);
  return file;
}

const PAIR = '[aria-label="Matches of the pair"]';
const pairCell = (page, name, rival) => page.getByTitle(`The matches of ${name} against ${rival}`, { exact: true });
const column = (page, label) => texts(page, `${PAIR} tbody [data-place="${label}"]`);

for (const [kind, address] of [["file", () => "cup/report.html"], ["server", () => serve("cup")]]) {
  test(`a cell of a ${kind}'s cross table lists the pair's matches, and a loss plays`, async (t) => {
    const page = await open(t, await address(), "#task=spring");
    assert.equal(await pairCell(page, "ada", "O'Brien").textContent(), "4–0–2");
    await pairCell(page, "ada", "O'Brien").click();
    await page.locator(PAIR).waitFor();
    assert.deepEqual(await texts(page, ".card:visible dd"), ["4", "0", "2"]);
    await page.getByRole("button", { name: "Result" }).click();
    assert.deepEqual(await column(page, "Result"), ["lost", "lost", "won", "won", "won", "won"]);
    assert.deepEqual((await column(page, "Case")).slice(0, 2), ["hidden/upset.in", "hidden/upset.in"]);
    await page.getByRole("link", { name: "O'Brien v ada" }).first().click();
    await page.locator(`.pane[aria-label="O'Brien, ada"]`).waitFor();
    assert.deepEqual((await texts(page, ".place-won")).map(parseFloat), [1, 2]);
    assert.equal(await text(page, '[aria-pressed="true"] b'), "ada");
    assert.equal(await text(page, "#seating option:checked"), "O'Brien v ada (lost)");
    assert.match(await text(page, ".repeat code"), /O_Brien_v_ada\/.*upset.*--again$/);

    await page.locator("#back").click();
    await page.getByLabel("Against").selectOption("Jean-Luc");
    await page.getByRole("heading", { name: "ada against Jean-Luc" }).waitFor();
    assert.deepEqual(new Set(await column(page, "Seats")), new Set(["ada v Jean-Luc", "Jean-Luc v ada"]));
    await page.setViewportSize({ width: 360, height: 700 });
    await assertFitsWidth(page);
    await page.locator("#back").click();
    await page.locator(`[title="The matches of ada against O'Brien"]:focus`).waitFor();
  });
}

const PUBLIC = [["file", () => report("cup", "public.html", "--public")], ["server", () => serve("cup", "--public")]];
for (const [kind, address] of PUBLIC) {
  test(`a public ${kind} lists a pair's hidden matches with no more than their results`, async (t) => {
    const page = await open(t, await address(), "#task=spring&entry=ada&against=Jean-Luc");
    await page.locator(PAIR).waitFor();
    assert.deepEqual((await column(page, "Replay")).sort(), [...Array(4).fill("hidden case"), "watch", "watch"]);
    assert.doesNotMatch(await page.content(), /upset|plan of|transcripts\//);
    await page.locator(`${PAIR} tr:has-text("lost") a`).first().click();
    assert.match(await text(page, ".why"), /This case is hidden/);
    assert.deepEqual(await texts(page, ".standing"), ["rank 1Jean-Luc✓ accepted", "rank 2ada✓ accepted"]);
    await page.goBack();
    await page.getByRole("link", { name: "watch" }).first().click();
    await page.locator(".player").waitFor();
    assert.doesNotMatch(await page.content(), /plan of/);
  });
}

test("an entrant's page plays its matches from its own seat, whichever that is", async (t) => {
  referee("report", "cup", "--format", "html", "--per-entry", "feedback");
  assert.deepEqual([...new Set(read("feedback/ada.html").match(/plan of \d/g))], ["plan of 3"]);
  const page = await open(t, "feedback/ada.html", "#task=spring");
  await pairCell(page, "ada", "Jean-Luc").click();
  await page.locator(`${PAIR} tr:has-text("open.in")`).getByRole("link", { name: "Jean-Luc v ada" }).click();
  assert.equal(await text(page, '[aria-pressed="true"] b'), "ada");
  assert.match(await text(page, ".player"), /plan of 3/);
});

test("a link to a pair that there is not says so", async (t) => {
  for (const address of ["cup/report.html", await serve("cup")]) {
    const page = await open(t, address, "#task=spring&entry=ada&against=nobody", { expected: /404/ });
    assert.equal(await text(page, ".astray"), "This link names the entry “nobody”, which is not in this report.");
  }
});

test("a search narrows every table, and needs no punctuation", async (t) => {
  const page = await open(t, "cup/report.html", "#task=spring");
  for (const [typed, name] of [["obrien", "O'Brien"], ["o’brien", "O'Brien"], ["jeanluc", "Jean-Luc"], ["luc jean", "Jean-Luc"]]) {
    await page.getByRole("searchbox").fill(typed);
    for (const table of ["Standings", "Ratings", "Cross table", "Matches"]) {
      assert.deepEqual(await texts(page, `table[aria-label="${table}"] tbody th`), [name], `${typed} in ${table}`);
    }
  }
});

test("ratings name their task where there are several", async (t) => {
  assert.match(printed, /Ratings in spring.*Cross table in spring.*Ratings in autumn/s);
  const page = await open(t, "cup/report.html", "#task=autumn");
  assert.deepEqual((await texts(page, "h2")).slice(1, 3), ["Ratings in autumn", "Cross table in autumn"]);
});

test("a full page holds a loss for each pair, however late it came, and lists it among many wins", async (t) => {
  write("lines.txt", `${Array.from({ length: 1050 }, (_, at) => `usual ${at}\n`).join("")}upset\n`);
  const flags = ["--judge", "auction.sh", "--convention", "seats", "--case-lines", "lines.txt", "--time", "2m"];
  referee("bench", "external", "bidders/ada.sh", "bidders/Jean-Luc.sh", ...flags, "--run-dir", "long");
  const page = await open(t, "long/report.html");
  assert.match(await text(page, "footer"), /no room for more\. They include a loss for each cell of the cross table/);
  await pairCell(page, "ada", "Jean-Luc").click();
  assert.match(await text(page, ".notice:visible"), /^Of their 2,102 matches, this page lists 2,000\./);
  await page.locator(`${PAIR} tr:has(.bad) a`).first().click();
  assert.equal(await text(page, '[aria-pressed="true"] b'), "ada");
  assert.match(await text(page, "#seating option:checked"), /\(lost\)$/);
});

test("the winner's match plays beside each first failure, even when those fill the page", async (t) => {
  write("maze.txt", MAZE);
  script("class/winner.sh", WINNING_MOVES);
  // Together, these transcripts take more than the room for ordinary matches.
  for (const name of ["a", "b", "c"]) write(`class/${name}.sh`, `yes ${name.repeat(400)}`);
  const task = 'name = "maze"\ngame = "maze"\nentries = ["class/*"]\ncase-files = ["maze.txt", "again.txt"]';
  write("again.txt", MAZE.replace("+---+", "+-+-+"));
  write("class.toml", `seed = 1\n[limits]\ntime = "2m"\n[[task]]\n${task}\nrules = { max-moves = 7000 }\n`);
  referee("grade", "class.toml", "--run-dir", "class-run");
  const page = await open(t, "class-run/report.html");
  assert.match(await text(page, "footer"), /holds 4 replays.*no room for more.*first failure, with the winner’s match/);
  assert.match(await text(page, "footer"), /Any other match that it lists shows the command that replays it\./);
  await page.locator(".failure a").last().click();
  await page.getByLabel("Side by side with").selectOption("winner (score 1)");
  await page.locator(".pair").waitFor();
  assert.deepEqual(await texts(page, ".pane h2"), ["c", "winner"]);
});

test("the footer promises no replay or command that the page lacks", async (t) => {
  const footer = async (file) => text(await open(t, file), "footer");
  // These are more matches than a page has room to try.
  const flags = ["--cases", "1010", "--seed", "1", "--size", "2x2", "--transcripts", "none", "--run-dir", "bare"];
  referee("bench", "maze", script("winner.sh", WINNING_MOVES), ...flags);
  assert.equal(
    await footer("bare/report.html"),
    "This page holds no replay. The run kept no transcript of any match that it lists.",
  );
  assert.equal(
    await footer(report("cup", "anonymous.html", "--anonymous")),
    "This page holds no replay. A hidden case shows its results, and has no replay.",
  );
  assert.doesNotMatch(await footer("cup/report.html"), /room|other match/);
});

/** A benchmark in which a program's score on a case is the case's number plus its own. */
function priced(run, prices, cases, ...flags) {
  write("price.sh", 'echo "Score = $(($(cat "$1") + $(cat "$2")))"');
  const programs = Object.entries(prices).map(([name, price]) => script(`${name}.sh`, [price]));
  const files = cases.flatMap((value) => ["--case", write(`${value}.in`, `${value}\n`)]);
  referee("bench", "external", ...programs, "--judge", "price.sh", "--convention", "score", ...files, ...flags, "--run-dir", run);
  return `${run}/report.html`;
}

test("where lower is better, the first click on any score puts the best first", async (t) => {
  const prices = { fair: 20, cheap: 10, dear: 30 };
  for (const [scoring, labels] of [["mean", ["Score"]], ["relative", ["Score", "Raw score", "Bests"]]]) {
    const page = await open(t, priced(scoring, prices, [1, 2], "--objective", "min", "--scoring", scoring));
    for (const name of labels) {
      await page.getByRole("button", { name: "Program" }).click();
      await page.getByRole("button", { name, exact: true }).click();
      assert.equal((await texts(page, "[aria-label=Standings] tbody th"))[0], "cheap", `${name} under ${scoring}`);
    }
  }
});

test("of points that overlap, a click or a touch opens the nearest", async (t) => {
  const cases = [500, 504, 508, 900];
  const page = await open(t, priced("close", { one: 1, two: 2 }, cases), "", { hasTouch: true });
  for (const [device, act] of [["mouse", "click"], ["touchscreen", "tap"]]) {
    for (const value of cases) {
      const point = page.locator(`.scatter a[href*="on=${value}.in"] circle`);
      await point.scrollIntoViewIfNeeded();
      await settle(page);
      const { x, y, width, height } = await point.boundingBox();
      await page[device][act](x + width / 2, y + height / 2);
      assert.equal(await text(page, ".match-bar b"), `external, ${value}.in`);
      await page.goBack();
      await page.locator(".match-bar").waitFor({ state: "detached" });
    }
  }
});
