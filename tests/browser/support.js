// Runs the real binary in a folder of its own, and opens its pages in a real browser.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const project = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const REFEREE = path.resolve(process.env.REFEREE_BIN ?? project("target/debug/referee"));

/** The challenge's example maze, with its start. `WINNING_MOVES` win it. */
export const MAZE = "+-+-+\n  |#|\n| @ |\n+---+\n";
export const WINNING_MOVES = ["east", "north", "south", "west", "west", "north", "west"];
export const HOSTILE = `</script><!--<img src=x onerror="document.title='obeyed'">&amp;`;

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  assert(found, "put chromium on PATH, or name it in CHROMIUM");
  return found;
}

assert(fs.existsSync(REFEREE), `${REFEREE} is missing; run cargo build, or set REFEREE_BIN`);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pages-"));
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

export const at = (name) => path.resolve(folder, name);
export const read = (name) => fs.readFileSync(at(name), "utf8");

export function write(name, contents) {
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), contents);
  return name;
}

/** A shell script that writes these lines, whatever it is sent. */
export function script(name, lines) {
  return write(name, `cat <<'END'\n${lines.join("\n")}\nEND\n`);
}

const PATH = [path.dirname(REFEREE), process.env.PATH].join(path.delimiter);
const env = { ...process.env, PATH, REFEREE_CACHE_DIR: at("cache") };

function run(program, args) {
  const ran = spawnSync(program, args, { cwd: folder, env, encoding: "utf8", maxBuffer: 1 << 28 });
  // 1 is a match that was judged and lost.
  assert(ran.status === 0 || ran.status === 1, `${args.join(" ")}: ${ran.stderr}`);
  return ran.stdout;
}

/** Starts the binary and leaves it running. The test's end stops it. */
export function start(test, ...args) {
  const child = spawn(REFEREE, args, { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  test.after(() => child.kill("SIGKILL"));
  return { child, ended };
}

export const referee = (...args) => run(REFEREE, args);
export const shell = (line) => run("sh", ["-c", line]);

/** Plays a match into `NAME.jsonl` and `NAME.html`, and returns its result. */
export function played(name, ...play) {
  const result = JSON.parse(referee("play", ...play, "--transcript", `${name}.jsonl`, "--json"));
  referee("replay", `${name}.jsonl`, "--html", `${name}.html`);
  return result;
}

/** Opens a file. The test then fails on any request, error or warning that the page causes. */
export async function open(test, file, link = "", options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const address = pathToFileURL(at(file)).href;
  const faults = [];
  page.on("console", (message) => {
    // The tests read pixels, which the page never does.
    if (!message.text().includes("willReadFrequently")) faults.push(message.text());
  });
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => request.url().split("#")[0] === address || faults.push(request.url()),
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
