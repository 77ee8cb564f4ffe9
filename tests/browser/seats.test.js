// Replays of several seats, and the pictures that judges draw.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFitsWidth, isInSight, open, pixels, played, referee } from "./support.js";
import { read, serve, step, text, texts, write } from "./support.js";

const VIEW = 'while read -r line && [ "$line" != . ]; do :; done';
write("crash.sh", `${VIEW}; echo doom >&2; exit 3`);
const RIDERS = ["builtin:reference", "builtin:random", "crash.sh", "builtin:reference"];
const race = played("race", "light-cycles", ...RIDERS, "--seed", "3", "--size", "16x12");

test("every seat is on the map in its own colour, with its rank", async (t) => {
  const page = await open(t, "race.html");
  assert.equal(await step(page), 1);
  await page.keyboard.press("End");
  assert.equal(await step(page), Math.max(...race.seats.map(({ steps }) => steps)));
  assert.deepEqual(await texts(page, ".seats b"), race.seats.map(({ name }) => name));
  assert.deepEqual((await texts(page, ".place-won")).map(parseFloat), race.seats.map(({ rank }) => rank));
  for (const seat of [1, 2, 3, 4]) assert((await pixels(page, ".map", `seat-${seat}`)) > 50, `seat ${seat}`);
  assert.equal(await pixels(page, ".map", "seat-5"), 0);
  assert(await isInSight(page, ".play"));
  await assertFitsWidth(await open(t, "race.html", "", { viewport: { width: 360, height: 700 } }));
  await page.getByLabel("Timeline").fill("25");
});

test("each seat has its own view, dialogue, stderr and time", async (t) => {
  const page = await open(t, "race.html", "#step=1");
  for (const { seat, message, verdict } of race.seats) {
    await page.keyboard.press(String(seat));
    const view = await text(page, ".before");
    assert(view.includes("@") && referee("replay", "race.jsonl", "--sent", "--seat", `${seat}`).startsWith(view));
    assert.equal(await text(page, ".message p"), message.split("\n")[0]);
    assert.equal(await text(page, ".stderr"), verdict === "crashed" ? "1doom\n" : "Nothing in this match.");
    assert.match(await text(page, "[aria-current] td:last-child"), /^[\d.]+ [µm]?s$/);
  }
  await page.locator(".seats button").nth(2).click();
  await page.waitForURL(/seat=3/);
  await page.reload();
  assert.match(await text(page, "[aria-current]"), /^1✕ crashed/);
  referee("replay", "race.jsonl", "--seat", "2", "--html", "second.html");
  assert.equal(await text(await open(t, "second.html"), '[aria-pressed="true"] i'), "2");
});

test("a judge's picture follows the step, and stays text", async (t) => {
  const judge = write(
    "judge.sh",
    `read start
for turn in 1 2 3; do
    seat=$(((turn + 1) % 2))
    printf '###Input %s\\ngo\\n###Output %s 1\\n' $seat $seat; read move
    printf '###Frame\\n#####\\n%s %s\\n#####\\n' $turn "$move"
done
echo '###Scores 7 12'`,
  );
  const bots = ["tick", "<img src=x>"].map((word, seat) =>
    write(`bot${seat}.sh`, `while read a; do echo '${word}'; done`),
  );
  played("turns", "external", ...bots, "--judge", judge, "--convention", "seats", "--case", write("1.in", ""));
  const page = await open(t, "turns.html", "#step=1&seat=2");
  assert.deepEqual([await text(page, ".picture"), await text(page, ".wrote")], ["#####\n1 tick\n#####\n", ""]);
  await page.keyboard.press("ArrowRight");
  assert.match(await text(page, ".picture"), /^2 <img src=x>$/m);
  assert.deepEqual([await text(page, ".before"), await text(page, ".wrote")], ["go\n", "<img src=x>\n"]);
  assert.match(await text(page, ".heading .figures"), /points12/);
});

write("loud.sh", `${VIEW}; echo "my secret plan" >&2; echo north; ${VIEW}; exit 3`);
const FIELD = ["builtin:reference", "builtin:random", "loud.sh"];
referee("bench", "light-cycles", ...FIELD, "--cases", "1", "--seed", "1", "--run-dir", "cup");

test("a server plays every match of a tournament", async (t) => {
  const { matches } = JSON.parse(referee("report", "cup", "--json"));
  const own = matches.filter(({ seats }) => seats.some(({ name }) => name === "random"));
  const page = await open(t, await serve("cup"), "#on=1&entry=random");
  assert.equal(own.length, 4);
  for (const { entry, seats } of own) {
    await page.locator("#seating").selectOption(entry);
    await page.locator(`.pane[aria-label="${seats.map(({ name }) => name).join(", ")}"]`).waitFor();
    assert.deepEqual((await texts(page, ".place-won")).map(parseFloat), seats.map(({ rank }) => rank));
    assert.equal(await text(page, '[aria-pressed="true"] b'), "random");
  }
});

test("a pair's list says how each loser went out, and keeps its stderr from the public", async (t) => {
  referee("report", "cup", "--public", "--format", "html", "--output", "public.html");
  const endings = async (file, rival) => {
    const page = await open(t, file, `#entry=reference&against=${rival}`);
    await page.locator('[aria-label="Matches of the pair"]').waitFor();
    return (await texts(page, 'tbody [data-place="How it ended"]')).join("\n");
  };
  assert.match(await endings("cup/report.html", "random"), /^random: ran into .* in round \d+/);
  assert.match(await endings("cup/report.html", "loud"), /^loud: .*secret plan/m);
  assert.doesNotMatch(read("public.html"), /secret plan/);
});

test("an entrant's own page has nothing of a rival's stderr", () => {
  referee("bench", "light-cycles", FIELD[0], FIELD[2], "--cases", "1", "--run-dir", "duel");
  referee("report", "duel", "--format", "html", "--per-entry", "feedback", "--show-hidden");
  const holds = (name, words) => read(`feedback/${name}.html`).includes(words);
  assert(holds("reference", '"program":"loud"'));
  assert.deepEqual(["loud", "reference"].map((name) => holds(name, "secret plan")), [true, false]);
});

for (const name of ["vis.html", "out.svg"]) {
  test(`a scorer's ${name} is shown in a frame that runs no script`, async (t) => {
    const script = "<script>document.querySelector('text').textContent = 'obeyed'</script>";
    const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" width="900" height="900"><circle cx="4" cy="5" r="3" fill="teal"/><text y="1" font-size="1">$(cat "$2")</text>${script}</svg>`;
    const scorer = write("scorer.sh", `cat > ${name} <<END\n${picture}\nEND\necho 'Score = 12'`);
    const flags = ["--judge", scorer, "--convention", "score", "--case", write("2.in", "1\n")];
    const { score } = played("scored", "external", write("answer.sh", "echo tour"), ...flags);
    const page = await open(t, "scored.html", "", { expected: /^Blocked script execution/ });
    assert.equal((await texts(page, ".heading dd"))[0], String(score));
    assert.equal(await page.locator("iframe").getAttribute("sandbox"), "allow-same-origin");
    await page.locator(".drawing.fitted").waitFor();
    const frame = page.frameLocator("iframe");
    await frame.locator("script").waitFor({ state: "attached" });
    assert.equal(await frame.locator("text").textContent(), "tour");
    assert((await frame.locator("svg").boundingBox()).width < 640);
  });
}

test("a scorer's picture is shown, and its script does not run", async (t) => {
  write("vis.in", "1\n");
  write("answer.sh", "echo 1");
  const html = "<p>drawn</p><script>document.body.textContent = 2</script>";
  write("vis.sh", `echo '${html}' >vis.html; echo Score = 7`);
  const judge = ["--convention", "score", "--judge", "vis.sh"];
  played("drawn", "external", "answer.sh", "--case", "vis.in", ...judge);
  const page = await open(t, "race.html");
  // The browser reports the script that it blocks, which `open` would take for a fault.
  page.removeAllListeners("console");
  page.removeAllListeners("request");
  await page.goto(page.url().replace("race.html", "drawn.html"));
  assert.equal(await page.frameLocator(".drawing iframe").locator("p").textContent(), "drawn");
});
