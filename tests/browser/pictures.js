// Draws the manual's pictures anew, into docs/images. Run it with `npm run pictures`.

import { test } from "node:test";
import { open, played, project, referee } from "./support.js";

const picture = (name) => ({ path: project(`docs/images/${name}.png`) });

test("the replay page", async (context) => {
  const bot = project("bots/starters/maze.py");
  played("match", "maze", bot, "--seed", "7", "--size", "16x10", "--radius", "2");
  const page = await open(context, "match.html", "#step=230&show=route");
  await page.screenshot(picture("replay"));
});

test("the contest page", async (context) => {
  referee("grade", project("referee.toml"), "--run-dir", "run");
  const page = await open(context, "run/report.html", "#task=light-cycles");
  await page.screenshot({ ...picture("contest"), fullPage: true });
});
