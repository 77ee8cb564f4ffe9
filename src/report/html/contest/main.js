/** @import { Player } from "../replay/player.js" */
/** @import { Task } from "./types.js" */
import { element, fill, find, readLink } from "../page/dom.js";
import { plural, showNumber } from "../page/format.js";
import { showMatch } from "./match.js";
import { overallOverview, taskOverview } from "./overview.js";
import { contest, embedding, taskLink, tasks } from "./results.js";

const hasOverall = tasks.length !== 1 && (contest.overall.length > 0 || tasks.length === 0);
const tabs = element("nav", { class: "tabs", "aria-label": "Tasks" });
const tabBody = element("div");
const overviewRoot = element(
  "div",
  { class: "stack" },
  contestHeading(),
  tabs,
  tabBody,
  contestFooter(),
);
const matchRoot = element("div", { class: "stack" });
/** Each is built once, and so keeps its order and its search. @type {Map<Task | undefined, HTMLElement>} */
const overviews = new Map();
/** @type {Player | undefined} */
let openPlayer;
/** Where the reader left the overview. */
let bookmark = { top: 0, focus: document.activeElement };

function contestHeading() {
  const entries = tasks.flatMap((task) => task.entries);
  const names = new Set(entries.map(({ name }) => name));
  const facts = [
    tasks.length > 1 && plural(tasks.length, "task"),
    plural(names.size, contest.isBench ? "program" : "entrant"),
    plural(
      entries.reduce((sum, { played }) => sum + played, 0),
      "match",
      "matches",
    ),
  ];
  return element(
    "header",
    { class: "contest-heading" },
    element("h1", {}, contest.title),
    element("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    ...contest.notices.map((notice) => element("p", { class: "notice" }, notice)),
  );
}

function contestFooter() {
  const faults = Object.keys(embedding.faults).length;
  const sentences = [
    `This page holds ${plural(embedding.count, "replay")}, marked in the grid of matches.`,
    embedding.isFull &&
      "There was no room for more: failures had first call on it, then each entry’s earliest cases, " +
        "each with the best other match on its case.",
    faults > 0 &&
      `It leaves out ${showNumber(faults)} whose transcript is too large, missing or damaged.`,
    contest.isPublic && "Only sample cases have replays and messages; the others are hidden.",
    contest.folder !== null && "Any other match shows the command that replays it.",
    contest.folder !== null &&
      !contest.isBench &&
      "To publish no hidden case, use referee report --format html --public.",
  ];
  return element("footer", { class: "muted" }, sentences.filter(Boolean).join(" "));
}

/** @param {Task | undefined} shown */
function showOverview(shown) {
  if (!overviews.has(shown))
    overviews.set(shown, tabBody.appendChild(shown ? taskOverview(shown) : overallOverview()));
  for (const [task, node] of overviews) node.hidden = task !== shown;
  for (const tab of tabs.querySelectorAll("a")) {
    tab.ariaCurrent = tab.getAttribute("href") === (shown ? taskLink(shown) : "#") ? "page" : null;
  }
  if (!overviewRoot.hidden) return;
  overviewRoot.hidden = false;
  if (bookmark.focus instanceof HTMLElement) bookmark.focus.focus({ preventScroll: true });
  scrollTo(0, bookmark.top);
}

function followAddress() {
  const link = readLink();
  const task =
    tasks.find(({ name }) => name === link.get("task")) ?? (hasOverall ? undefined : tasks[0]);
  const column = task?.cases.findIndex(({ number }) => String(number) === link.get("case")) ?? -1;
  const names = new Set([link.get("entry"), link.get("with")]);
  const entries = [...names].flatMap(
    (wanted) => task?.entries.find(({ name }) => name === wanted) ?? [],
  );
  const focusedId = document.activeElement?.id;
  openPlayer?.close();
  openPlayer = undefined;
  fill(matchRoot);
  if (!task || column < 0 || entries.length === 0) {
    showOverview(task);
    return;
  }
  if (!overviewRoot.hidden) bookmark = { top: scrollY, focus: document.activeElement };
  overviewRoot.hidden = true;
  openPlayer = showMatch(matchRoot, task, column, entries);
  scrollTo(0, 0);
  if (focusedId) document.getElementById(focusedId)?.focus();
}

history.scrollRestoration = "manual";
tabs.hidden = tasks.length < 2;
fill(
  tabs,
  hasOverall && element("a", { href: "#" }, "Overall"),
  ...tasks.map((task) => element("a", { href: taskLink(task) }, task.name)),
);
find(document, "main", HTMLElement).append(overviewRoot, matchRoot);
addEventListener("hashchange", followAddress);
followAddress();
