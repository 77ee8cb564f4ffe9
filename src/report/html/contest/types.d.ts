// What the Rust files beside this one write.

import type { Replay } from "../replay/types.js";

export interface Contest {
  title: string;
  isBench: boolean;
  isPublic: boolean;
  holdsHiddenCases: boolean;
  isProvisional: boolean;
  date: string;
  folder: string | null;
  notices: string[];
  overall: Entrant[];
  taskCount: number;
}

export interface Entrant {
  rank: number | null;
  name: string;
  points: number;
  /** Its points in each task, or null where it is missing. */
  tasks: (number | null)[];
  notes: string[];
}

export interface Task {
  name: string;
  game: string;
  scoring: string;
  objective: "max" | "min";
  weight: number;
  bestScore: number | null;
  scoreWords: string;
  pointsWords: string;
  entries: Entry[];
  /** Those who handed in nothing for it. */
  missing: string[];
  tournament: Tournament | null;
  comparisons: Comparison[];
  breakdowns: Breakdown[];
  caseCount: number;
  /** The cases that the page holds. */
  cases: Case[];
  /** How many of them are simply the task's first; the rest were picked for failing. */
  leadingCases: number;
  /** The match score that fills a histogram's last bar. */
  topScore: number;
  messages: string[];
}

export interface Case {
  number: number;
  /** What a link calls it. */
  id: string;
  name: string;
  isHidden: boolean;
}

export interface Entry {
  name: string;
  rank: number | null;
  score: number | null;
  points: number;
  interval: [number, number] | null;
  accepted: number;
  played: number;
  verdict: string | null;
  failure: Remark | null;
  worst: Remark[];
  notes: string[];
  figures: Figure[];
  histogram: number[];
  /** One for each of the task's `cases`. */
  matches: (Match | null)[];
}

export interface Remark {
  case: Case;
  message: string;
}

export interface Figure {
  label: string;
  value: number | null;
  p95: number | null;
  unit: "count" | "milliseconds" | "bytes";
}

export type Match = [
  verdict: string,
  score: number,
  cpuMs: number,
  message: number,
  transcript: string | null,
];

export interface Tournament {
  matches: number;
  rows: Rated[];
  /** The columns of the cross table. */
  rivals: string[];
  remarks: string[];
}

export type Tally = [wins: number, draws: number, losses: number];

export interface Rated {
  name: string;
  /** Null if all ratings can be compared. */
  group: number | null;
  elo: number | null;
  interval: [number, number] | null;
  tally: Tally;
  /** One for each of the tournament's `rivals`. */
  against: (Tally | null)[];
}

export interface Comparison {
  a: string;
  b: string;
  difference: number;
  interval: [number, number];
  words: string;
}

export interface Breakdown {
  property: string;
  /** A mean score and its interval for each of the task's entries. */
  groups: { value: string; cases: number; scores: [number, [number, number]][] }[];
}

export interface Embedding {
  count: number;
  /** Whether the page ran out of room before it had tried every match. */
  isFull: boolean;
  /** Why a replay that was tried is not there, by its id. */
  faults: Record<string, string>;
}

/** A column of a sortable table. */
export interface Column<Row> {
  label: string;
  cell: (row: Row) => Node | string | null | undefined | false;
  /** What it sorts by, if it does. Rows without a value go last. */
  key?: (row: Row) => number | string | null | undefined;
  /** Whether the first click puts the largest first. */
  falls?: boolean;
  kind?: "number" | "name";
}

export interface LiveResults {
  status: { isGrading: boolean; problem: string | null };
  /** Null until the run has begun. */
  contest: Contest | null;
  tasks: Task[];
}

/** The results on the case at `column`, and the replays that were asked for, by entry. */
export interface FoundMatch {
  cases: Case[];
  column: number;
  messages: string[];
  matches: Record<string, Match | null>;
  /** In a tournament, the entry's matches on the case. */
  seatings: string[];
  /** A replay, or why it cannot be read. */
  replays: Record<string, Replay | string>;
}
