// What an entrant looks for in a published page, and what must not be there.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { assertFitsWidth, at, open, read, referee, text, texts, write } from "./support.js";

const LONG = "Wolfeschlegelsteinhausen".repeat(5).slice(0, 100);
const ENTRANTS = { "Zoë Łukasiewicz": "echo 1", "Sample Two": "echo 2", [LONG]: "echo 3" };
for (const [name, source] of Object.entries(ENTRANTS)) write(`sums/${name}.sh`, source);
write("echoes/Sample Two.sh", "cat");
// One case in 16 is 0.0625, which a browser would round up and the terminal down.
for (let number = 11; number <= 26; number++) {
  write(`cases/${number}.in`, `${number}\n`);
  write(`cases/${number}.ans`, number === 20 ? "1\n" : "2\n");
}
write(
  "jurys-own.sh",
  `cat > /dev/null; echo "the jury knows $4" > "$3/judgemessage.txt"
echo "try again" > "$3/teammessage.txt"; exit 43`,
);
write(
  "referee.toml",
  `seed = 1
[[task]]
name = "sums"
game = "external"
entries = ["sums/*"]
case-files = ["cases/*.in"]
scoring = "accepted"
weight = 2.5
[[task]]
name = "echoes"
game = "external"
entries = ["echoes/*"]
sample-files = ["cases/11.in"]
rules = { judge = "jurys-own.sh", judge-args = "hunter2" }
`,
);
const table = referee("grade", "--run-dir", "run");
referee("report", "run", "--public", "--output", "public.html");
const names = (page) => texts(page, ".sheet:visible tbody th");

test("--public gives the team's message, and nothing of the judge", async (t) => {
  const secrets = ["jurys-own", "hunter2", "the jury knows"];
  assert(secrets.every((secret) => read("run/report.html").includes(secret)));
  for (const format of ["html", "json", "csv", "markdown", "junit", "table"]) {
    const report = referee("report", "run", "--public", "--format", format);
    assert.deepEqual(secrets.filter((secret) => report.includes(secret)), [], format);
    assert(report.includes("try again"), format);
  }
  const page = await open(t, "public.html", "#task=echoes&on=cases/11.in&entry=Sample Two");
  assert.equal(await text(page, ".player .message"), "try again");
});

test("the page rounds as the terminal does", async (t) => {
  const page = await open(t, "public.html", "#task=sums");
  const [, score, points] = await texts(page, '.sheet:visible tr:has-text("Zoë") td');
  assert.deepEqual([score, points], ["0.062", "156.2"]);
  assert.match(table, /Zoë Łukasiewicz +0\.062 .*Zoë Łukasiewicz +156\.2 /s);
});

test("search ignores accents and spaces, holds across tabs, and says when nothing fits", async (t) => {
  const page = await open(t, "public.html");
  await page.getByRole("searchbox").fill("  lukas   ZOE ");
  assert.deepEqual(await names(page), ["Zoë Łukasiewicz"]);
  await page.getByRole("link", { name: "sums", exact: true }).click();
  await page.locator(".grid:visible").waitFor();
  assert.deepEqual(await names(page), ["Zoë Łukasiewicz"]);
  await page.getByRole("link", { name: "echoes", exact: true }).click();
  await page.getByText("No name here fits “lukas ZOE”.").and(page.locator(":visible")).waitFor();
});

test("an overall row leads to its tasks, with weight, formula and points", async (t) => {
  const page = await open(t, "public.html");
  await page.getByRole("link", { name: "Zoë Łukasiewicz" }).click();
  const sheet = page.getByLabel("Tasks of Zoë Łukasiewicz");
  await sheet.waitFor();
  const cells = await sheet.locator("tbody tr > *").allTextContents();
  const formula = "1,000 × weight × score";
  assert.deepEqual(cells.slice(0, 7), ["sums", "156.2", "2", "0.062", "0.938", "2.5", formula]);
  assert.deepEqual(cells.slice(8, 10), ["echoesnothing handed in", "0.0"]);
});

test("a name of 100 characters wraps on a phone", async (t) => {
  for (const link of ["", "#task=sums", `#entrant=${LONG}`, `#task=sums&on=cases/11.in&entry=${LONG}&with=Sample Two`]) {
    const page = await open(t, "run/report.html", link, { viewport: { width: 360, height: 700 } });
    await assertFitsWidth(page);
    const name = page.getByText(LONG, { exact: true }).and(page.locator(":visible")).first();
    const { x, width, height } = await name.boundingBox();
    assert(x + width <= 360 && height > 40, link);
  }
});

test("a link stays with its case when another is added before it", async (t) => {
  const links = [];
  for (const file of ["run/report.html", "public.html"]) {
    const page = await open(t, file, "#task=sums");
    await page.locator('.grid:visible tr:has-text("Zoë") td.good').click();
    await page.locator(".match-bar").waitFor();
    links.push([file, new URL(page.url()).hash]);
  }
  assert.doesNotMatch(links[1][1], /20\.in/);
  for (const kind of ["in", "ans"]) fs.copyFileSync(at(`cases/11.${kind}`), at(`cases/10.${kind}`));
  referee("grade", "--run-dir", "run");
  referee("report", "run", "--public", "--output", "public.html");
  for (const [file, link] of links) {
    assert.equal(await text(await open(t, file, link), ".badge:visible"), "✓ accepted", link);
  }
});

test("someone who handed in nothing is listed, with a roster or without", async (t) => {
  for (const task of ["a", "b"]) write(`class/Sample One/${task}.sh`, "echo 2");
  write("class/Sample Three/notes.txt", "");
  write("roster.csv", "name\nSample One\nSample Four\n");
  const task = (name) =>
    `[[task]]\nname = "${name}"\ngame = "external"\nentries = ["class/{entry}/${name}.sh"]\ncase-files = ["cases/11.in"]\n`;
  for (const [head, name] of [
    ["", "Sample Three"],
    ['roster = "roster.csv"\n', "Sample Four"],
  ]) {
    referee("grade", write("class.toml", head + task("a") + task("b")), "--run-dir", "class-run");
    const page = await open(t, "class-run/report.html");
    await page.getByRole("searchbox").fill(name);
    assert.deepEqual(await names(page), [name]);
    await page.getByRole("link", { name: "b", exact: true }).click();
    await page.locator(".badge:visible", { hasText: "missing" }).waitFor();
    assert.deepEqual(await names(page), [`${name}nothing handed in`]);
  }
});

test("a student's page opens with the mark, or says that nothing was handed in", async (t) => {
  write("class/ada.sh", "echo 2");
  write("class/bob/one.sh", "echo 1");
  write("class/bob/two.sh", "echo 2");
  write("class.csv", "name\nada\nbob\ncyd\n");
  const task = 'name = "hw"\ngame = "external"\nsubmissions = "class"\ncase-files = ["cases/2[0-3].in"]\nmarks = 10';
  referee("grade", write("class.toml", `roster = "class.csv"\n[[task]]\n${task}`), "--run-dir", "marked");
  referee("report", "marked", "--format", "html", "--per-entry", "own");
  const notice = async (name) => (await texts(await open(t, `own/${name}.html`), ".notice"))[0];
  assert.match(await notice("ada"), /^hw: 7.5 of 10\. Cases accepted: 3 of 4\./);
  assert.equal(await notice("cyd"), "hw: nothing was handed in under your name.");
  const shown = await (await open(t, "own/bob.html")).locator("body").innerText();
  assert.equal(shown.match(/could be the program/g).length, 1);
  const rows = await texts(await open(t, "marked/report.html"), ".sheet:visible tbody tr");
  assert.match(rows[0], /^1ada.*3 of 47\.5/);
  assert.match(rows[1], /needs a look: it has no single source file/);
});

test("a class's page tells cases of one name apart, shows a mark set by hand, and gives a draft none", async (t) => {
  for (const file of ["samples/1.in", "samples/1.ans", "hidden/1.in", "hidden/1.ans"]) write(`hw/${file}`, file.slice(0, 6));
  for (const name of ["ada", "bob", "cyd"]) write(`hw/work/${name}.sh`, "cat");
  const statuses = { ada: "Submitted for grading", bob: "Submitted for grading", cyd: "Draft (not submitted)" };
  const people = Object.entries(statuses).map(([name, status], id) => `Participant ${id},${name},${status},,20\n`);
  write("hw/roster.csv", `Identifier,Full name,Status,Grade,Maximum grade\n${people.join("")}`);
  const task = 'name = "hw"\ngame = "external"\nsubmissions = "work"\nsample-files = ["samples"]\ncase-files = ["hidden"]';
  referee("grade", write("hw/referee.toml", `roster = "roster.csv"\n[[task]]\n${task}\nentry.bob.mark = 12`), "--run-dir", "hw-run");
  const page = await open(t, "hw-run/report.html");
  assert.deepEqual(await page.locator(".grid thead span").allTextContents(), ["samples/1.in", "hidden/1.in"]);
  const rows = await page.locator(".sheet:visible tbody tr").allTextContents();
  assert.deepEqual(rows.map((row) => /\d\d of 20(set by hand)?/.exec(row)?.[0]), ["20 of 20", "12 of 20set by hand", undefined]);
});
