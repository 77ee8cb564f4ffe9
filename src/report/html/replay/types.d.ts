// What data.rs, texts.rs and map.rs write. Times are in microseconds.

export interface Replay {
  caseName: string;
  seats: Seat[];
  game: string;
  style: "dialogue" | "puzzle";
  rules: [string, string][];
  moveLimit: number | null;
  cut: string | null;
  map: PackedMap | null;
  tables: Cells[];
  caseText: string | null;
  expected: string | null;
  /** What the game gave the program besides its stdin, in words. */
  extras: string[];
  /** For each step, the judge's latest text picture as an index into `texts`. Empty if it drew none. */
  pictures: number[];
  /** A scorer's HTML or SVG file. */
  drawing: { name: string; markup: string } | null;
  /** The seat to open on, from 0. */
  seat: number;
  texts: string[];
}

export interface Seat {
  program: string;
  result: Ending | null;
  /** The move that it never finished, with the time that it was allowed if that ran out. */
  failure: { step: number; verdict: string; allowed: number | null } | null;
  walk: PackedWalk | null;
  opening: string;
  unread: string;
  /** 0 where none was measured. */
  times: number[];
  stderrGaps: [first: number, last: number, words: string][];
  /** For each step, an index into the replay's `texts`. */
  received: number[];
  sent: number[];
  stderr: number[];
}

export interface Ending {
  /** Null in a match of one seat. */
  rank: number | null;
  verdict: string;
  message: string;
  score: string;
  details: [string, string][];
  usage: { cpu_us: number; peak_memory_bytes: number } | null;
}

export interface Cells {
  title: string;
  rows: string[][];
  offending: [number, number][];
  named: [number, number][];
  given: [number, number][];
  focus: [number, number] | null;
}

export interface PackedMap {
  width: number;
  height: number;
  tiles: string;
  route: number[];
  hasTrails: boolean;
  isWalkedByGame: boolean;
}

export interface PackedWalk {
  path: number[];
  shapes: [top: number, left: number, height: number, width: number][][];
  sight: number[];
  marks: string;
  /** The last step at which it moved. */
  lastMove: number;
}

/** The switches that are on. */
export type Layers = Set<string>;
