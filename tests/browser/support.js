// Opens the referee's pages in Chromium.

import assert from "node:assert/strict";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { at, findProgram } from "./referee.js";

export * from "./referee.js";

const browser = await chromium.launch({
  executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
  // A key that comes during a smooth scroll can be lost.
  args: ["--disable-gpu", "--disable-quic", "--disable-smooth-scrolling"],
});
after(() => browser.close());

/** Opens a file or a server. The test then fails on any other request, error or warning,
 * but for a message that fits `expected`. */
export async function open(test, file, link = "", { expected, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const address = file.startsWith("http:") ? file : pathToFileURL(at(file)).href;
  const faults = [];
  page.on("console", (message) => {
    // The tests read pixels, which the page never does.
    if (!message.text().includes("willReadFrequently") && !expected?.test(message.text())) faults.push(message.text());
  });
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => request.url().startsWith(address) || faults.push(request.url()),
  );
  test.after(async () => {
    const shots = process.env.SCREENSHOTS;
    if (shots) await page.screenshot({ path: `${shots}/${test.name.replace(/\W+/g, "-")}.png` });
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address + link);
  await settle(page);
  return page;
}

/** Waits until the page has been laid out and drawn. */
export function settle(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

export const text = (page, selector) => page.locator(selector).textContent();
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const step = async (page) => Number(await page.locator(".slider").inputValue());

/** How many pixels of a canvas have a colour of the style sheet. */
export function pixels(page, selector, colour) {
  return page.locator(selector).evaluate((canvas, name) => {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(--${name})`;
    const wanted = getComputedStyle(probe).color.match(/\d+/g).map(Number);
    probe.remove();
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let index = 0; index < data.length; index += 4) {
      if (wanted.every((value, channel) => Math.abs(data[index + channel] - value) < 3)) count++;
    }
    return count;
  }, colour);
}

/** Whether all of an element is within the window. */
export function isInSight(page, selector) {
  return page.locator(selector).evaluate((node) => {
    const { top, bottom, height } = node.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });
}

export async function assertFitsWidth(page) {
  const spare = await page.evaluate(() => innerWidth - document.documentElement.scrollWidth);
  assert(spare >= 0, `the page is ${-spare} pixels too wide`);
}
