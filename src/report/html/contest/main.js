/** @import { Player } from "../replay/player.js" */
/** @import { Case, Task } from "./types.js" */
import { element, fill, find, readLink } from "../page/dom.js";
import { plural, showNumber } from "../page/format.js";
import { entrantCard } from "./entrant.js";
import { showMatch } from "./match.js";
import { overallOverview, taskOverview } from "./overview.js";
import { contest, embedding, taskLink, tasks } from "./results.js";
import { searchBox } from "./search.js";

const hasOverall = tasks.length !== 1 && (contest.overall.length > 0 || tasks.length === 0);
const tabs = element("nav", { class: "tabs", "aria-label": "Tasks" });
const astray = element("p", { class: "notice astray", role: "status" });
const tabBody = element("div");
const entrantRoot = element("div");
const overviewRoot = element(
  "div",
  { class: "stack" },
  contestHeading(),
  element("div", { class: "tab-bar" }, tabs, searchBox),
  entrantRoot,
  tabBody,
  contestFooter(),
);
const matchRoot = element("div", { class: "stack" });
/**
 * Each is built once, and so keeps its order.
 * @type {Map<Task | undefined, { root: HTMLElement, search: () => void }>}
 */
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
    `as of ${contest.date.replace("T", " ").replace(/:\d\dZ$/, " UTC")}`,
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
      `There was no room for more. It went to each entry’s first failure${contest.isBench ? " and the largest differences" : ""}, ` +
        "then to other failures and the earliest cases.",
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
  if (!overviews.has(shown)) {
    const overview = shown ? taskOverview(shown) : overallOverview();
    overviews.set(shown, overview);
    tabBody.append(overview.root);
    if (searchBox.value) overview.search();
  }
  for (const [task, { root }] of overviews) root.hidden = task !== shown;
  for (const tab of tabs.querySelectorAll("a")) {
    tab.ariaCurrent = tab.getAttribute("href") === (shown ? taskLink(shown) : "#") ? "page" : null;
  }
  if (!overviewRoot.hidden) return;
  overviewRoot.hidden = false;
  if (bookmark.focus instanceof HTMLElement) bookmark.focus.focus({ preventScroll: true });
  scrollTo(0, bookmark.top);
}

/** What the address names, and the first part of it that this report lacks. */
function readAddress() {
  const link = readLink();
  const named = tasks.find(({ name }) => name === link.get("task"));
  const task = named ?? (hasOverall ? undefined : tasks[0]);
  // A link from an earlier release gives a case by its number.
  const isLinked = (/** @type {Case} */ { id, number }) =>
    link.has("on") ? id === link.get("on") : String(number) === link.get("case");
  const column = task?.cases.findIndex(isLinked) ?? -1;
  const entryOf = (/** @type {string} */ key) =>
    task?.entries.find(({ name }) => name === link.get(key));
  const entrant = contest.overall.find(({ name }) => name === link.get("entrant"));
  /** @type {[key: string, noun: string, isFound: unknown][]} */
  const parts = [
    ["task", "task", named],
    ["on", "case", column >= 0],
    ["case", "case", column >= 0],
    ["entry", "entry", entryOf("entry")],
    ["with", "entry", entryOf("with")],
    ["entrant", "entrant", entrant],
  ];
  const lacking = parts.find(([key, , isFound]) => link.has(key) && !isFound);
  const isMatch = column >= 0 && entryOf("entry") && (named || !link.has("task"));
  return {
    task,
    column,
    entries: isMatch ? [...new Set(["entry", "with"].flatMap((key) => entryOf(key) ?? []))] : [],
    entrant,
    lack: lacking && `This link names the ${lacking[1]} “${link.get(lacking[0])}”, which is not in this report.`,
  };
}

function followAddress() {
  const { task, column, entries, entrant, lack } = readAddress();
  fill(astray, lack);
  astray.remove();
  if (lack) overviewRoot.before(astray);
  fill(entrantRoot, entrant && entrantCard(entrant));
  entrantRoot.hidden = !entrant;
  const focusedId = document.activeElement?.id;
  openPlayer?.close();
  openPlayer = undefined;
  fill(matchRoot);
  if (!task || entries.length === 0) {
    showOverview(task);
    if (entrant) entrantRoot.scrollIntoView({ block: "nearest" });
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
searchBox.hidden = contest.isBench && tasks.every(({ entries }) => entries.length <= 10);
searchBox.addEventListener("input", () => overviews.forEach(({ search }) => search()));
addEventListener("hashchange", followAddress);
followAddress();
