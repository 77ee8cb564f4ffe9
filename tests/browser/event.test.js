// Both kinds of event, from the invitations to the final table, with two entrants and a host.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { HOSTILE, assertFitsWidth, at, open, read, referee, serve, text, texts, write } from "./support.js";

const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
const REFUSALS = /status of 4\d\d/;
const RIGHT = "read a b; echo $((a + b))\n";

const minutesFromNow = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();
const tab = (page, name) => page.locator(".event-tabs").getByRole("link", { name }).click();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const sees = (page, words) => page.getByText(words).first().waitFor();
const row = (page, words) => page.locator("tbody tr", { hasText: words }).first();

/** Waits until the table's rows begin with these words, cell by cell. */
function tableIs(page, wanted) {
  return page.waitForFunction((rows) => {
    const shown = [...document.querySelectorAll(".event-table tbody tr")];
    const lines = shown.map((one) => [...one.cells].map((cell) => cell.textContent).join("|"));
    return lines.length === rows.length && lines.every((line, index) => line.startsWith(rows[index]));
  }, wanted);
}

/** Writes the template's event, with a function that sets the keys of its `[event]`. */
function template(name, change = (contest) => contest) {
  referee("init", "--template", "event", name);
  const contest = change(read(`${name}/referee.toml`)).replace(/^ranking.*/m, "");
  return (keys) => {
    write(`${name}/next.toml`, contest.replace("\n[event]\n", `\n[event]\ninterval = "0s"\n${keys}\n`));
    fs.renameSync(at(`${name}/next.toml`), at(`${name}/referee.toml`));
  };
}

async function begin(name, names) {
  const host = await serve(name, "--grade");
  const { entrants } = JSON.parse(referee("event", "invite", ...names, "--contest", name, "--json"));
  return { host, entrants, bare: new URL("/", host).href };
}

async function upload(page, name, contents) {
  await page.getByLabel("Files, or an archive").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
  await press(page, "Submit");
}

test("a programming contest runs from the invitations through a freeze to the final table", async (t) => {
  const setRules = template("icpc", (contest) => contest.split("\n[[task]]  #")[0]);
  write("icpc/sum/statement.md", `# Sum\n\nAdd **two** numbers up to $10^9$. ${HOSTILE}\n`);
  const rules = (start, end, freeze) => setRules(`ranking = "icpc"\nstart = ${start}\nend = ${end}\nfreeze = "${freeze}"`);
  rules(minutesFromNow(60), minutesFromNow(120), "1m");
  const { host: hostLink, entrants, bare } = await begin("icpc", ["ada", HOSTILE]);
  const ada = await open(t, bare, entrants[0].link.slice(bare.length), { ...PHONE, expected: REFUSALS });
  const [host, room] = [await open(t, hostLink), await open(t, bare)];

  // The second entrant has only a password on paper.
  const bob = await open(t, bare, "#tab=sign-in", { expected: REFUSALS });
  await bob.getByLabel("Username").fill(entrants[1].username);
  await bob.getByLabel("Password").fill("wrong");
  await press(bob, "Sign in");
  await sees(bob, "the username or the password is wrong");
  await bob.getByLabel("Password").fill(entrants[1].password);
  await press(bob, "Sign in");
  await bob.locator(".viewer", { hasText: "obeyed" }).waitFor();
  // No key stays in the address, where a shared link would carry it, but a reload keeps its entrant.
  await ada.reload();
  await ada.locator(".viewer", { hasText: "ada" }).waitFor();
  assert.deepEqual([ada.url(), bob.url(), host.url()], [bare, bare, bare]);
  await sees(ada, /starts in \d+:\d\d:\d\d/);
  assert.deepEqual(await texts(ada, ".event-tabs a"), ["Submissions", "Standings", "Messages"]);

  const [start, end] = [minutesFromNow(-30), minutesFromNow(60)];
  rules(start, end, "1m");
  await ada.locator(".statement strong").waitFor();
  assert.equal(await text(ada, ".statement p"), `Add two numbers up to 109. ${HOSTILE.replace("&amp;", "&")}`);
  assert.deepEqual(await texts(ada, ".sample pre"), ["1 2\n", "3\n"]);
  const [download] = await Promise.all([ada.waitForEvent("download"), ada.getByRole("link", { name: "Samples" }).click()]);
  assert.equal(download.suggestedFilename(), "sum-samples.zip");

  await upload(ada, "notes.txt", "hello");
  await sees(ada, "it cannot be read as a program");
  await upload(ada, "sum.c", "int main( {");
  await row(ada, "build-failed").getByRole("link").click();
  await sees(ada, "It could not be built");
  assert.match((await texts(ada, "pre.source"))[0], /error: expected/);
  await tab(ada, "A: sum");
  await ada.getByLabel("Or paste the text").fill("sleep 0.3; echo 3");
  await ada.getByLabel("Language of the text").selectOption("shell");
  await press(ada, "Submit");
  await row(ada, "wrong-answer").waitFor();
  await assertFitsWidth(ada);
  await row(ada, "wrong-answer").getByRole("link").click();
  await row(ada, "hidden case").waitFor();
  await assertFitsWidth(ada);
  await ada.getByRole("link", { name: "Watch" }).click();
  await ada.locator(".player").getByText("1 2").first().waitFor();
  await assertFitsWidth(ada);

  await tab(ada, "Messages");
  await ada.getByLabel("Your question to the host").fill(`Negative? ${HOSTILE}`);
  await press(ada, "Ask");
  await tab(host, "Messages (1)");
  await host.getByLabel("Your answer").fill("Never.");
  // What the host is typing outlasts an update.
  await upload(bob, "sum.sh", RIGHT);
  await row(bob, "accepted").waitFor();
  await host.getByLabel("Send it to everyone").check();
  await press(host, "Answer");
  await Promise.all([ada, bob, room].map((page) => sees(page, "Answer: Never.")));
  await tableIs(room, [`1|${HOSTILE}|1|3`, "2|ada|0|0|✕1 try"]);

  // From now on the table is frozen, and the host finds that the accepted work was copied.
  const frozenFor = Date.parse(end) - Date.now();
  rules(start, end, `${frozenFor}ms`);
  await sees(room, "The table is frozen");
  await tab(ada, "A: sum");
  await upload(ada, "sum.sh", RIGHT);
  await row(ada, "accepted").waitFor();
  await tableIs(room, [`1|${HOSTILE}|1|3`, "2|ada|0|0|?1 try + 1 pending"]);
  await tab(host, "Submissions");
  await host.getByRole("searchbox").fill("#3");
  await row(host, "accepted").getByRole("link").click();
  await sees(host, "echo $((a + b))");
  await press(host, "Leave out");
  await row(bob, "left out").waitFor();
  await tableIs(room, ["1|ada|0|0|?", `1|${HOSTILE}|0|0|`]);

  const now = Date.now();
  rules(start, new Date(now).toISOString(), `${now - (Date.parse(end) - frozenFor)}ms`);
  await sees(bob, "The event has ended.");
  assert(!(await bob.getByLabel("Files, or an archive").isVisible()));
  await press(bob, "Sign out");
  await bob.getByRole("link", { name: "Sign in" }).waitFor();
  await tab(host, "Host");
  await press(host, "Reveal the next");
  await sees(host, "Revealed sum of ada.");
  await tableIs(room, ["1|ada|1|5", `2|${HOSTILE}|0|0`]);
  await sees(room, "These standings are final.");
  await tab(ada, "Standings");
  await assertFitsWidth(ada);
  assert.equal(await room.title(), "Spring Cup");

  referee("report", "icpc/runs/referee", "--public", "--output", "icpc.html");
  const kept = await open(t, "icpc.html", "#");
  await row(kept, /^1ada15\d/).waitFor();
});

test("a contest of bots runs from the invitations to the final ratings", async (t) => {
  const setRules = template("bots", (contest) => contest.replace(/\[\[task\]\]\n[^]*?\n\n/, "").replace(/^entries.*/m, "").replace("cases = 5", "cases = 2"));
  setRules("");
  const { host: hostLink, entrants, bare } = await begin("bots", ["ada", "bob"]);
  const [ada, bob] = [await open(t, entrants[0].link, "", { ...PHONE, expected: REFUSALS }), await open(t, entrants[1].link)];
  const [host, room] = [await open(t, hostLink), await open(t, bare)];
  const [starter] = await Promise.all([ada.waitForEvent("download"), ada.getByRole("link", { name: "Starter" }).click()]);
  await upload(ada, starter.suggestedFilename(), read(await starter.path()).replace("import sys\n", `import sys\nprint("ada's words", file=sys.stderr)\n`));
  await row(ada, "accepted").waitFor();
  await upload(bob, "bot.sh", "echo \"bob's words\" >&2; echo nonsense; cat > /dev/null");
  await tableIs(room, ["1|ada|1,000.0|Elo", "2|bob|"]);
  await row(room, "4–0–0").waitFor();

  await row(ada, "counts").getByRole("link").click();
  await ada.locator("tbody tr", { hasText: "beat bob" }).nth(3).getByRole("link", { name: "Watch" }).click();
  await ada.locator(".player canvas.map").waitFor();
  await assertFitsWidth(ada);
  await ada.keyboard.press("End");
  await sees(ada, "ada's words");
  const replay = await (await fetch(`${entrants[0].link}replay?${new URL(ada.url()).hash.slice(1).replace("submission", "id")}`)).text();
  assert(replay.includes("ada's words") && !replay.includes("bob's words"));

  await tab(host, "Messages");
  await host.getByLabel("An announcement to everyone").fill("One hour left");
  await press(host, "Announce");
  await sees(bob, "One hour left");
  await upload(bob, "bot.py", read(await starter.path()));
  await row(bob, /#3.*counts/).waitFor();
  await tab(host, "Submissions");
  await row(host, "#1").getByRole("link").click();
  await press(host, "Judge again");
  setRules(`end = ${minutesFromNow(0)}`);
  await sees(room, "These standings are final.");
  const { tasks } = JSON.parse(referee("grade", "bots", "--run-dir", "bots-again", "--json"));
  for (const { entry, wins, draws, losses } of tasks[0].standings) {
    assert(wins + draws + losses === 4);
    await row(room, new RegExp(`${entry}.*${wins}–${draws}–${losses}`)).waitFor();
  }
});
