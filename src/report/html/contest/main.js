/** @import { LiveResults, TaskTab } from "report" */
import { element, fill, find } from "../page/dom.js";
import { plural } from "../page/format.js";
import { readAddress } from "./address.js";
import { entrantCard } from "./entrant.js";
import { contestFooter } from "./footer.js";
import { followServer, liveState } from "./live.js";
import { MatchView } from "./match.js";
import { overallOverview, taskOverview } from "./overview.js";
import { pairView } from "./pair.js";
import { listsClosed, noteFocus, notePlace, renew } from "./reader.js";
import { contest, hasOverall, isLive, resultsInPage, setResults, taskLink, tasks } from "./results.js";
import { searchBox } from "./search.js";
import { playedBy } from "./standings.js";

/** @typedef {Awaited<ReturnType<typeof readAddress>>} Address */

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
/** Holds a match or a pair's matches, in place of the overview. */
const detailRoot = element("div", { class: "stack" });
/**
 * The overviews that have been shown since the results last changed.
 * @type {Map<TaskTab | undefined, { root: HTMLElement, search: () => void }>}
 */
const overviews = new Map();
/** @type {MatchView | undefined} */
let openMatch;
/** Takes the reader back to where they left the overview. */
let returnToOverview = () => {};
/** The reading of the address that is under way. A change of the address abandons it. @type {object | undefined} */
let reading;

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
}

/**
 * @param {Address} address
 * @param {boolean} isUpdate
 */
function lackWords({ lack, isUnanswered, match }, isUpdate) {
  const isKept = isUpdate && overviewRoot.hidden && !match;
  if (isUnanswered) return isKept ? "What follows may be out of date." : "The server did not send this match.";
  if (!lack) return undefined;
  const { noun, name } = lack;
  if (!isUpdate || !overviewRoot.hidden) return `This link names the ${noun} “${name}”, which is not in this report.`;
  const fate = noun === "match" ? "has gone, or is being played again" : "has gone";
  return `The ${noun} “${name}” ${fate}.${isKept ? " What follows is how it was before." : ""}`;
}

/**
 * @param {Address} address
 * @param {boolean} isUpdate Whether it is the results that are new, and not the address.
 */
function showAddress(address, isUpdate) {
  const { task, match, pair, entrant } = address;
  const [restorePlace, restoreFocus] = [notePlace(mainRoot), noteFocus(detailRoot)];
  const [words, wasOverview] = [lackWords(address, isUpdate), !overviewRoot.hidden];
  renew(astray, words ? [element("p", { class: "notice astray", role: "status" }, words)] : []);
  // What the reader is looking at stays, under the words that say why it is no longer followed.
  if (isUpdate && !wasOverview && !match && !pair) return;
  if (isUpdate && match && openMatch?.plays(match)) {
    openMatch.update(match);
    return restoreFocus();
  }
  openMatch?.close();
  openMatch = undefined;
  overviewRoot.hidden = Boolean(match || pair);
  if (match) openMatch = new MatchView(detailRoot, match);
  else renew(detailRoot, pair ? pairView(pair) : []);
  if (overviewRoot.hidden) {
    if (wasOverview) returnToOverview = restorePlace;
    if (isUpdate && !wasOverview) return restorePlace();
    scrollTo(0, 0);
    return restoreFocus();
  }
  fill(entrantRoot, entrant && entrantCard(entrant));
  showOverview(task);
  if (isUpdate) restorePlace();
  else if (!wasOverview) returnToOverview();
  if (entrant && !isUpdate) entrantRoot.scrollIntoView({ block: "nearest" });
}

/**
 * Shows what the address names, and again for as long as new results come in meanwhile.
 * @param {boolean} isUpdate
 */
async function followAddress(isUpdate) {
  if (isUpdate && reading) return;
  const own = (reading = {});
  /** @type {TaskTab[] | undefined} */
  let known;
  try {
    while (known !== tasks) {
      known = tasks;
      let address = await readAddress(!isUpdate || !openMatch);
      if (isUpdate && address.match && openMatch?.plays(address.match) === false) address = await readAddress(true);
      if (isUpdate) await listsClosed();
      if (reading !== own) return;
      // An overview costs no request, so one of outdated results is not worth drawing.
      if (known !== tasks && !address.match && !address.pair) continue;
      showAddress(address, isUpdate);
      isUpdate = true;
    }
  } finally {
    if (reading === own) reading = undefined;
  }
}

/** @param {Parameters<typeof setResults>[0]} results */
function showRun(results) {
  const [isUpdate, restoreFocus] = [overviewRoot.isConnected, noteFocus(tabs)];
  setResults(results);
  overviews.clear();
  document.title = contest.title;
  fill(headingRoot, contestHeading());
  const links = [
    ...(hasOverall() ? [element("a", { href: "#", "data-place": "overall" }, "Overall")] : []),
    ...tasks.map((task) => element("a", { href: taskLink(task), "data-place": `tab ${task.name}` }, task.name)),
  ];
  if (String(links) !== String([...tabs.children])) fill(tabs, ...links);
  restoreFocus();
  tabs.hidden = tasks.length < 2;
  searchBox.hidden = contest.isBench && tasks.every(({ entries }) => entries.length <= 10);
  if (!isUpdate) {
    mainRoot.append(overviewRoot, detailRoot);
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
  if (overviewRoot.isConnected) fill(footerRoot, contestFooter(results !== null && !problem));
}

history.scrollRestoration = "manual";
mainRoot.append(serverNotices, astray);
astray.className = "above";
searchBox.addEventListener("input", () => overviews.forEach(({ search }) => search()));
if (isLive) followServer(showLive);
else {
  showRun(resultsInPage());
  fill(footerRoot, contestFooter(false));
}
