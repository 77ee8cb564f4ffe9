// A task that nobody has entered yet is an empty table.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, referee, text, texts, write } from "./support.js";

write(
  "referee.toml",
  `seed = 1
[[task]]
game = "takuzu"
entries = ["class/{entry}/takuzu.*"]
cases = 2
[[task]]
game = "light-cycles"
entries = ["class/{entry}/race.*"]
cases = 2
`,
);
referee("grade", "--run-dir", "none");
write("class/ada/race.sh", "yes north");
referee("grade", "--run-dir", "one");

for (const [run, rivals] of [
  ["none", []],
  ["one", ["ada"]],
]) {
  test(`each task has its table with ${rivals.length} entries in all`, async (t) => {
    const page = await open(t, `${run}/report.html`);
    for (const [task, names] of [
      ["takuzu", []],
      ["light-cycles", rivals],
    ]) {
      await page.getByRole("link", { name: task, exact: true }).first().click();
      await page.locator("a[aria-current=page]", { hasText: task }).waitFor();
      assert.ok((await texts(page, ".sheet:visible thead th")).length > 0);
      const shown = await texts(page, ".sheet:visible tbody th");
      assert.deepEqual([...new Set(shown.map((name) => name.replace(/unranked: .*/, "")))], names);
      assert.doesNotMatch(await text(page, "main"), /NaN|Infinity|undefined/);
    }
  });
}
