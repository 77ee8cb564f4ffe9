// A replay loses nothing: no pass, no input, no part of a drawing, and none of the judge's files.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { playedScored } from "./judged.js";
import { open, played, project, read, referee, serve, step, text, texts, write } from "./support.js";

/** Grades a package that wants a sum and then its double, and writes its one match as `NAME.html`. */
function playedPasses(name, kinds, solution) {
  write(`${name}/problem.yaml`, `problem_format_version: 2025-09\ntype: [${kinds}]\nlimits:\n  time_limit: 20\n`);
  write(`${name}/data/secret/1.in`, "2 3\n");
  write(`${name}/data/secret/1.ans`, "5\n");
  const validator = "cat $1; read sum; [ -e $3/again ] || { touch $3/again; echo $sum $sum > $3/nextpass.in; }; exit 42";
  write(`${name}/output_validator/a.sh`, validator);
  write(`${name}/submissions/accepted/sum.sh`, solution);
  referee("grade", name);
  const [match] = JSON.parse(referee("report", `runs/${name}`, "--json")).matches;
  referee("replay", match.transcript, "--html", `${name}.html`);
  return match;
}

test("each pass has its own input beside its own answer", async (t) => {
  playedPasses("twice", "multi-pass", "read a b; echo adding $a >&2; echo $((a + b))");
  const page = await open(t, "twice.html");
  assert.deepEqual(await texts(page, ".details :is(.before, .wrote)"), ["2 3\n", "5\n", "5 5\n", "10\n"]);
  assert.deepEqual((await texts(page, ".details h3")).slice(1, 5), ["Pass 1: its stdin", "Pass 1: its answer", "Pass 2: its stdin", "Pass 2: its answer"]);
  assert.deepEqual(await texts(page, ".stderr div"), ["pass 2adding 5\n", "pass 1adding 2\n"]);
  assert.deepEqual(await texts(page, ".tables h3"), ["Case", "The judge’s answer file", "The judge’s files"]);
});

test("an interactive pass opens with a step of its own, and nothing is sent but bytes", async (t) => {
  const { message } = playedPasses("talks", "multi-pass, interactive", "read a b; [ $a = 5 ] && exit 3; echo $((a + b))");
  const page = await open(t, "talks.html");
  assert.match(message, /^in pass 2, at move 3, /);
  assert.deepEqual([await step(page), await text(page, ".before"), await text(page, ".pass")], [3, "5 5\n", ", pass 2 of 2"]);
  assert.deepEqual(await texts(page, ".moves .line"), ["5", "→ ", "(pass 2)", "→ 5 5", ""]);
  assert(!read("talks.html").includes("--- pass"));
});

test("a long answer keeps its input", async (t) => {
  const judge = write("count.sh", "echo count to 120; head -n 120 > /dev/null; exit 42");
  played("count", "external", write("seq.sh", "read a; seq 120"), "--judge", judge, "--interactive", "--case", write("1.in", ""));
  const page = await open(t, "count.html");
  assert.equal(await text(page, ".before"), "count to 120\n");
  assert.deepEqual((await text(page, ".wrote")).trim().split("\n").map(Number), Array.from({ length: 120 }, (_, at) => at + 1));
});

/** Waits until the drawing is fitted, and says whether all of its shapes are within its frame. */
async function isDrawnWhole(page) {
  await page.locator(".drawing.fitted").waitFor();
  return page.frameLocator("iframe").locator("circle").evaluateAll((shapes) =>
    shapes.length > 0 &&
    shapes.every((shape) => {
      const { left, top, right, bottom } = shape.getBoundingClientRect();
      const room = shape.ownerSVGElement.getBoundingClientRect();
      return left >= room.left && top >= room.top && right <= Math.min(room.right, innerWidth) && bottom <= Math.min(room.bottom, innerHeight);
    }),
  );
}

for (const [name, size] of [
  ["a.svg", 'width="2000" height="3000"'],
  ["a.svg", ""],
  ["a.svg", 'width="100%" height="100%"'],
  ["vis.html", 'width="2000px" height="3000px"'],
]) {
  test(`${name} with <svg ${size}> and no viewBox is not cropped`, async (t) => {
    playedScored("wide", `echo '<svg ${size}><circle cx="60" cy="60" r="50"/><circle cx="1900" cy="2900" r="50"/></svg>' > ${name}`);
    const page = await open(t, "wide.html");
    assert(await isDrawnWhole(page));
    assert.equal(await page.locator(".drawing .notice").count(), 0);
  });
}

test("a picture that cannot be shown says why", async (t) => {
  playedScored("huge", "{ echo '<svg>'; yes '<g/>' | head -c 3000000; } > huge.svg");
  assert.match(await text(await open(t, "huge.html"), ".drawing .notice"), /too large to show/);
  playedScored("scripted", "echo '<canvas></canvas><script>draw()</script>' > vis.html");
  const page = await open(t, "scripted.html", "", { expected: /^Blocked script execution/ });
  assert.match(await text(page, ".drawing .notice"), /has a script, which does not run here/);
});

test("the example's scorer draws its round trip", async (t) => {
  const [solver, scorer, generator] = ["solver", "score", "generate"].map((name) => project(`examples/tour/${name}.py`));
  played("tour", "external", solver, "--convention", "score", "--judge", scorer, "--generator", generator, "--seed", "1", "--time", "1m");
  const page = await open(t, "tour.html");
  assert(await isDrawnWhole(page));
  const corners = (await page.frameLocator("iframe").locator("polygon").getAttribute("points")).split(" ");
  const [count, ...towns] = (await text(page, ".before")).trim().split("\n");
  assert.equal(corners.length, Number(count));
  assert.deepEqual(corners.toSorted(), towns.map((town) => town.replace(" ", ",")).toSorted());
});

const LEAVES = "printf 'a\\377\\0' > game.bin; mkdir logs; echo 'é</script>' > logs/a.txt; yes | head -c 99999 > long.txt";

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return fs.readFileSync(await download.path());
}

test("the judge's files are offered, byte for byte", async (t) => {
  playedScored("files", `${LEAVES}; truncate -s 33M huge`);
  const page = await open(t, "files.html");
  assert.deepEqual(await downloaded(page, "game.bin"), Buffer.from([97, 255, 0]));
  assert.equal(String(await downloaded(page, "logs/a.txt")), "é</script>\n");
  assert((await texts(page, ".files li")).includes("huge 33MiB, too large to keep"));
});

test("the host's contest page holds small files and names the others, which its server has", async (t) => {
  const judge = ["--convention", "score", "--judge", write("leaves.sh", `${LEAVES}; echo Score = 1`)];
  referee("bench", "external", write("ada.sh", "echo 1"), ...judge, "--case", write("1.in", ""), "--run-dir", "kept");
  const page = await open(t, "kept/report.html");
  await page.locator(".grid td").first().click();
  assert.equal((await downloaded(page, "game.bin")).length, 3);
  assert.match((await texts(page, ".files li")).at(-1), /^long.txt not in this page/);
  const served = await open(t, await serve("kept"), new URL(page.url()).hash);
  assert.equal((await downloaded(served, "long.txt")).length, 99_999);
});

test("a public server says that a picture is too large, and hands out no file", async (t) => {
  write("large.sh", `${LEAVES}; yes '<g/>' | head -c 3000000 > huge.svg; echo Score = 1`);
  const task = `name = "t"\ngame = "external"\nentries = ["${write("ada.sh", "echo 1")}"]\nsample-files = ["${write("1.in", "")}"]`;
  write("referee.toml", `[[task]]\n${task}\nrules = { judge = "large.sh", convention = "score" }\n`);
  referee("grade");
  const page = await open(t, await serve("runs/referee", "--public"));
  await page.locator(".grid td").first().click();
  assert.match(await text(page, ".drawing .notice"), /too large to show/);
  assert.deepEqual(await texts(page, ".files li"), ["huge.svg not in this page; referee replay --files writes it"]);
});
