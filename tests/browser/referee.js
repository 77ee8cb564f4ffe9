// Runs the real binary in a folder of its own.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const project = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const REFEREE = path.resolve(process.env.REFEREE_BIN ?? project("target/debug/referee"));

/** The challenge's example maze, with its start. `WINNING_MOVES` win it. */
export const MAZE = "+-+-+\n  |#|\n| @ |\n+---+\n";
export const WINNING_MOVES = ["east", "north", "south", "west", "west", "north", "west"];
export const HOSTILE = `</script><!--<img src=x onerror="document.title='obeyed'">&amp;`;

/** The program that a variable names, or else the first of these on the PATH. */
export function findProgram(variable, names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[variable] ?? candidates.find((file) => fs.existsSync(file));
  assert(found, `put ${names[0]} on PATH, or name it in ${variable}`);
  return found;
}

assert(fs.existsSync(REFEREE), `${REFEREE} is missing; run cargo build, or set REFEREE_BIN`);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pages-"));
const running = [];
after(async () => {
  for (const { child } of running) child.kill("SIGTERM");
  await Promise.all(running.map(({ ended }) => ended));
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

/** Starts the binary and leaves it running. It is stopped after the last test. */
export function start(...args) {
  const child = spawn(REFEREE, args, { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  running.push({ child, ended });
  return { child, ended };
}

/** Starts a server on a free loopback port, and returns its address. */
export async function serve(...args) {
  const { child } = start("serve", ...args, "--port", "0");
  return String((await once(child.stdout, "data"))[0]).trim();
}

export const referee = (...args) => run(REFEREE, args);
export const shell = (line) => run("sh", ["-c", line]);

/** Plays a match into `NAME.jsonl` and `NAME.html`, and returns its result. */
export function played(name, ...play) {
  const result = JSON.parse(referee("play", ...play, "--transcript", `${name}.jsonl`, "--json"));
  referee("replay", `${name}.jsonl`, "--html", `${name}.html`);
  return result;
}
