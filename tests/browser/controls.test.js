// The player's keys, touch and memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, pixels, played, settle, step, text, write } from "./support.js";

played("walk", "maze", "builtin:explorer", "--seed", "7", "--size", "30x30");
const picture = (page) => page.locator(".map").evaluate((canvas) => canvas.toDataURL());

test("Space plays after any click, and capital letters work", async (t) => {
  const page = await open(t, "walk.html", "#step=1");
  const theme = page.locator("#theme");
  const controls = ["Heat map", "Step forward", "Zoom in", "Timeline"];
  for (const control of [
    ...controls.map((label) => page.getByLabel(label)),
    page.locator(".step"),
    page.locator(".help summary"),
    page.locator(".before"),
    theme,
  ]) {
    await control.click();
    await page.keyboard.press(" ");
    assert.equal(await text(page, ".play"), "Pause", String(control));
    await page.keyboard.press(" ");
  }
  assert(await page.getByLabel("Heat map").isChecked());
  assert.equal(await theme.textContent(), "Light theme");
  await page.keyboard.press("R");
  assert(await page.getByLabel("Optimal route").isChecked());
});

test("Space presses a control that was reached with Tab", async (t) => {
  const page = await open(t, "walk.html");
  await page.getByLabel("Bot’s view").click();
  for (const key of ["Tab", " "]) await page.keyboard.press(key);
  assert(await page.getByLabel("Heat map").isChecked());
  assert.equal(await text(page, ".play"), "Play");
});

test("arrow keys scroll a focused text box", async (t) => {
  const judge = write("judge.sh", 'echo "$(seq -s " " 300; seq 99)"; read a; exit 42');
  const flags = ["--judge", judge, "--interactive", "--case", write("1.in", "")];
  played("long", "external", write("once.sh", "read a; echo done"), ...flags);
  const page = await open(t, "long.html", "#step=0");
  await page.locator(".after").click();
  for (const [key, side] of [
    ["ArrowRight", "scrollLeft"],
    ["ArrowDown", "scrollTop"],
  ]) {
    await page.keyboard.press(key);
    await page.waitForFunction((name) => document.querySelector(".after")[name] > 0, side);
  }
  assert.equal(await step(page), 0);
});

test("keys move a zoomed map", async (t) => {
  const page = await open(t, "walk.html", "#step=200");
  for (const key of "iii") await page.keyboard.press(key);
  await page.locator(".map").focus();
  for (const keys of ["ws", "AD", ["ArrowLeft", "ArrowRight"], ["ArrowUp", "ArrowDown"]]) {
    const pictures = new Set([await picture(page)]);
    for (const key of keys) {
      await page.keyboard.press(key);
      pictures.add(await picture(page));
    }
    assert(pictures.size > 1, String(keys));
  }
  assert.equal(await step(page), 200);
});

test("on a phone, scrolling keeps the step and a tap changes it", async (t) => {
  const phone = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
  const page = await open(t, "walk.html", "#step=50", phone);
  const browser = await page.context().newCDPSession(page);
  for (const selector of ['.moves [data-step="48"]', ".plot", ".slider"]) {
    await page.locator(selector).evaluate((node) => node.scrollIntoView({ block: "center" }));
    const [box, top] = [await page.locator(selector).boundingBox(), await page.evaluate("scrollY")];
    const touch = (type, down) =>
      browser.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: type === "touchEnd" ? [] : [{ x: box.x + 200, y: box.y + 10 + down }],
      });
    await touch("touchStart", 0);
    for (const down of [20, 40, 60, 60, 60]) await touch("touchMove", down);
    await touch("touchEnd");
    await page.waitForFunction((before) => scrollY < before, top);
    assert.equal(await step(page), 50, selector);
  }
  await page.reload();
  await page.locator('.moves [data-step="48"]').tap();
  await page.locator('[aria-current][data-step="48"]').waitFor();
});

test("the heat map's key has the heat map's colours", async (t) => {
  const page = await open(t, "walk.html", "#show=heat");
  const style = (selector, name) =>
    page.locator(selector).evaluate((node, key) => getComputedStyle(node)[key], name);
  const resolved = (name) =>
    page.evaluate((variable) => {
      document.body.style.outlineColor = `var(--${variable})`;
      return getComputedStyle(document.body).outlineColor;
    }, name);
  assert.equal(await style(".sign-sight", "backgroundColor"), await resolved("sight-on-heat"));
  const ends = (await style(".sign-heat", "backgroundImage")).match(/rgb\(.*?\)/g);
  assert.deepEqual(ends, [await resolved("heat-cool"), await resolved("heat-hot")]);
  for (const name of ["heat-cool", "heat-hot"]) assert((await pixels(page, ".map", name)) > 0, name);
});

test("the theme and the step reached in play survive a reload", async (t) => {
  const page = await open(t, "walk.html", "#step=0");
  await page.getByRole("button", { name: "Dark theme" }).click();
  await page.keyboard.press(" ");
  await page.waitForURL(/step=[1-9]/);
  await page.waitForFunction(() => !location.hash.endsWith(`=${document.querySelector(".slider").value}`));
  const reached = await step(page);
  await page.reload();
  await settle(page);
  assert((await step(page)) >= reached);
  assert.equal(await text(page, "#theme"), "Light theme");
});
