// What data.rs, texts.rs and world.rs write. Times are in microseconds.

export interface Replay {
  program: string;
  caseName: string;
  game: string;
  style: "dialogue" | "puzzle";
  rules: [string, string][];
  moveLimit: number | null;
  result: Ending | null;
  cut: string | null;
  world: PackedWorld | null;
  tables: Cells[];
  caseText: string | null;
  expected: string | null;
  unread: string;
  times: number[];
  texts: string[];
  received: number[];
  sent: number[];
  stderr: number[];
}

export interface Ending {
  verdict: string;
  message: string;
  score: number;
  details: [string, string][];
  usage: { cpu_us: number; wall_us: number; peak_memory_bytes: number; move_us: number };
}

export interface Cells {
  title: string;
  rows: string[][];
  offending: [number, number][];
  given: [number, number][];
  focus: [number, number] | null;
}

export interface PackedWorld {
  width: number;
  height: number;
  tiles: string;
  route: number[];
  path: number[];
  shapes: [top: number, left: number, height: number, width: number][][];
  sight: number[];
  marks: string;
}

/** The switches that are on. */
export type Layers = Set<string>;
