/** @import { Player } from "../replay/player.js" */
/** @import { EntryRow, LiveResults, TaskTab } from "report" */
import { element, fill, find } from "../page/dom.js";
import { plural, showNumber } from "../page/format.js";
import { readAddress } from "./address.js";
import { entrantCard } from "./entrant.js";
import { followServer, liveState } from "./live.js";
import { showMatch } from "./match.js";
import { overallOverview, taskOverview } from "./overview.js";
import { keepingPlace } from "./reader.js";
import { contest, embedding, hasOverall, isLive, resultsInPage, setResults } from "./results.js";
import { taskLink, tasks } from "./results.js";
import { searchBox } from "./search.js";
import { playedBy } from "./standings.js";

const mainRoot = find(document, "main", HTMLElement);
const [serverNotices, astray, headingRoot, entrantRoot, tabBody, footerRoot] = Array.from(
  { length: 6 },
  () => element("div"),
);
const tabs = element("nav", { class: "tabs", "aria-label": "Tasks" });
const overviewRoot = element(
  "div",
  { class: "stack overview" },
  headingRoot,
  element("div", { class: "tab-bar" }, tabs, searchBox),
  entrantRoot,
  tabBody,
  footerRoot,
);
const matchRoot = element("div", { class: "stack" });
/**
 * The overviews that have been shown since the results last changed.
 * @type {Map<TaskTab | undefined, { root: HTMLElement, search: () => void }>}
 */
const overviews = new Map();
/** @type {Player | undefined} */
let openPlayer;
/** The results of the open match, by which an update can tell that it was played again. */
let openResults = "";
/** Where the reader left the overview. */
let bookmark = { top: 0, focus: document.activeElement };

/** @param {TaskTab} task */
function matchCount({ tournament, entries }) {
  return tournament?.matches ?? entries.reduce((sum, entry) => sum + playedBy(entry), 0);
}

function contestHeading() {
  const entries = tasks.flatMap((task) => task.entries);
  const names = new Set(entries.map(({ name }) => name));
  const facts = [
    tasks.length > 1 && plural(tasks.length, "task"),
    plural(names.size, contest.isBench ? "program" : "entrant"),
    plural(tasks.map(matchCount).reduce((sum, count) => sum + count, 0), "match", "matches"),
    `as of ${contest.date.replace("T", " ").replace(/:\d\dZ$/, " UTC")}`,
  ];
  return element(
    "header",
    { class: "contest-heading" },
    element("h1", {}, contest.title),
    element("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    contest.holdsHiddenCases &&
      element("p", { class: "private" }, "This page holds hidden cases. Do not publish it."),
    ...contest.notices.map((notice) => element("p", { class: "notice" }, notice)),
  );
}

function contestFooter() {
  const faults = Object.keys(embedding.faults).length;
  const sentences = [
    isLive
      ? "This page follows the run as it is played."
      : `This page holds ${plural(embedding.count, "replay")}, marked in the grid of matches.`,
    embedding.isFull &&
      `There was no room for more. It went to each entry’s first failure${contest.isBench ? " and the largest differences" : ""}, ` +
        "then to other failures and the earliest cases.",
    faults > 0 &&
      `It leaves out ${showNumber(faults)} whose transcript is too large, missing or damaged.`,
    contest.isPublic && "Only sample cases have replays and messages; the others are hidden.",
    contest.folder !== null && !isLive && "Any other match shows the command that replays it.",
    contest.folder !== null &&
      !contest.isBench &&
      `To publish no hidden case, use referee ${isLive ? "serve" : "report --format html"} --public.`,
  ];
  return element("footer", { class: "muted" }, sentences.filter(Boolean).join(" "));
}

/** @param {TaskTab | undefined} shown */
function showOverview(shown) {
  if (!overviews.has(shown)) {
    const overview = shown ? taskOverview(shown) : overallOverview();
    if (overviews.size === 0) fill(tabBody);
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

/** @param {{ entries: EntryRow[], column: number } | undefined} match */
function resultsOf(match) {
  // A message's index depends on the other entries' messages, so it is left out.
  return JSON.stringify(match?.entries.map(({ matches }) => matches[match.column]?.with(3, 0)));
}

/** @param {boolean} isUpdate Whether it is the results that are new, and not the address. */
async function followAddress(isUpdate) {
  const [address, known] = [location.hash, tasks];
  if (isUpdate && overviewRoot.hidden) {
    const { match, lack } = await readAddress(false);
    if ((lack && !match) || resultsOf(match) === openResults) return;
  }
  const { task, match, entrant, lack } = await readAddress();
  // If the address or the results changed while this call waited, a later call draws the page.
  if (address !== location.hash || (known !== tasks && !match)) return;
  fill(astray, lack && element("p", { class: "notice astray", role: "status" }, lack));
  fill(entrantRoot, entrant && entrantCard(entrant));
  const focusedId = document.activeElement?.id;
  openPlayer?.close();
  openPlayer = undefined;
  openResults = resultsOf(match);
  fill(matchRoot);
  if (!match) {
    if (isUpdate) keepingPlace(tabBody, () => showOverview(task));
    else showOverview(task);
    if (entrant && !isUpdate) entrantRoot.scrollIntoView({ block: "nearest" });
    return;
  }
  if (!overviewRoot.hidden) bookmark = { top: scrollY, focus: document.activeElement };
  overviewRoot.hidden = true;
  openPlayer = showMatch(matchRoot, match);
  if (!isUpdate) scrollTo(0, 0);
  if (focusedId) document.getElementById(focusedId)?.focus();
}

/** @param {Parameters<typeof setResults>[0]} results */
function showRun(results) {
  const isUpdate = overviewRoot.isConnected;
  setResults(results);
  overviews.clear();
  document.title = contest.title;
  fill(headingRoot, contestHeading());
  fill(footerRoot, contestFooter());
  const links = [
    ...(hasOverall() ? [element("a", { href: "#" }, "Overall")] : []),
    ...tasks.map((task) => element("a", { href: taskLink(task) }, task.name)),
  ];
  if (String(links) !== String([...tabs.children])) fill(tabs, ...links);
  tabs.hidden = tasks.length < 2;
  searchBox.hidden = contest.isBench && tasks.every(({ entries }) => entries.length <= 10);
  if (!isUpdate) {
    mainRoot.append(overviewRoot, matchRoot);
    addEventListener("hashchange", () => followAddress(false));
  }
  void followAddress(isUpdate);
}

/** @param {LiveResults | null} results */
function showLive(results) {
  const problem = results?.status.problem;
  const words = [
    !results && "The server does not answer. This page keeps trying.",
    problem && `Not up to date: ${problem}`,
    results && !results.contest && !problem && "The run has not begun. It will appear here.",
  ];
  fill(serverNotices, ...words.map((text) => text && element("p", { class: "notice server" }, text)));
  find(document, ".brand", HTMLElement).dataset.live = liveState(results);
  if (results?.contest) showRun({ contest: results.contest, tasks: results.tasks });
  else if (results && !problem && overviewRoot.isConnected) location.reload();
}

history.scrollRestoration = "manual";
mainRoot.append(serverNotices, astray);
searchBox.addEventListener("input", () => overviews.forEach(({ search }) => search()));
if (isLive) followServer(showLive);
else showRun(resultsInPage());
