// A maze engine's replay, held to its verdict.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, pixels, played, project, step, text, texts, write } from "./support.js";

const WAYS = { north: [-1, 0], south: [1, 0], west: [0, -1], east: [0, 1] };

/** What the page shows at every step. */
function everyStep(page) {
  return page.evaluate(() => {
    const [slider, of] = [document.querySelector(".slider"), (s) => document.querySelector(s)];
    return Array.from({ length: Number(slider.max) + 1 }, (_, at) => {
      slider.value = at;
      slider.dispatchEvent(new Event("input"));
      return {
        place: of(".place").textContent.match(/\d+/g).map(Number),
        command: of(".before").textContent.trim(),
        answer: of(".wrote").textContent,
        isInvalid: of("[aria-current]").textContent.includes("invalid"),
      };
    });
  });
}

for (const [name, seed] of [
  ["golfed", "2"],
  ["readable", "1"],
]) {
  test(`${name}.c walks from the verdict's start, a command and a view at a time`, async (t) => {
    const result = played(name, "maze-engine", project(`bots/maze-engine/${name}.c`), "--seed", seed);
    const page = await open(t, `${name}.html`, "#show=route");
    assert.equal(await step(page), result.steps);
    const steps = await everyStep(page);
    assert.equal(steps[0].place.join(), result.start);
    steps.slice(1).forEach(({ place, command, answer, isInvalid }, before) => {
      const way = isInvalid ? [0, 0] : WAYS[command];
      assert.deepEqual(place, steps[before].place.map((at, axis) => at + way[axis]), `step ${before + 1}`);
      assert.match(answer, before + 1 < result.steps ? /^[^.]*@[^.]*\n\.\n$/ : /^finished\n\d+\n$/);
    });
    const visits = {};
    for (const { place } of steps) visits[place] = (visits[place] ?? 0) + 1;
    assert.equal(await text(page, ".most-visits"), `${Math.max(...Object.values(visits))} visits`);
    assert((await pixels(page, ".map", "route")) > 50);
    await page.getByLabel("Timeline").fill("20");
  });
}

test("a wide view stays readable, and a rejected one is the last step", async (t) => {
  const engine = write(
    "wide.py",
    `import sys
rows = [row.ljust(41) for row in open(sys.argv[-1]).read().splitlines()]
rows[1] = rows[1][0] + "@" + rows[1][2:]
while True:
    print("continue", *rows, ".", sep="\\n", flush=True)
    input()
`,
  );
  const result = played("wide", "maze-engine", engine, "--seed", "1", "--size", "20x6");
  const page = await open(t, "wide.html");
  assert.equal(await step(page), Number(result.message.match(/^step (\d+)/)[1]));
  assert.equal((await texts(page, "[aria-current] .line"))[0], result.message.match(/\((\w+)\)/)[1]);
  const [size, spare] = await page
    .locator(".wrote")
    .evaluate((box) => [parseFloat(getComputedStyle(box).fontSize), box.clientWidth - box.scrollWidth]);
  assert(size >= 11 && spare >= 0, `${size}px, ${spare} to spare`);
});
