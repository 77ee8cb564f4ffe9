// The frame of an event's page: its clock, its tabs, and the screen that the address names.

/** @import { Own } from "report" */
/** @import { Screen } from "./parts.js" */
/** @import { EventData } from "./server.js" */
import { button, element, fill, find, readLink, setText } from "../page/dom.js";
import { recall, remember } from "../page/storage.js";
import { hostScreen } from "./host.js";
import { messageCard, messagesScreen, openQuestions } from "./messages.js";
import { actionForm, labelled, linkTo, refill, showMoment, showSpan } from "./parts.js";
import { followEvent, serverNow, signOut, tell } from "./server.js";
import { standingsScreen } from "./standings.js";
import { replayScreen, submissionScreen, submissionsScreen } from "./submissions.js";
import { taskScreen } from "./task.js";

const frame = {
  title: element("h1"),
  viewer: element("span", { class: "muted viewer" }),
  leave: button({ class: "quiet", hidden: true }, signOut, "Sign out"),
  clock: element("span", { class: "badge event-clock", role: "timer" }),
  connection: element("p", { class: "notice", role: "alert", hidden: true }),
  problem: element("pre", { class: "notice", role: "alert", hidden: true }),
  unread: element("div"),
  tabs: element("nav", { class: "row event-tabs" }),
  screen: element("div"),
};
/** @type {EventData | undefined} */
let eventData;
/** @type {{ name: string, screen: Screen } | undefined} */
let openScreen;

/** @param {Own} own */
function isFrozenNow({ clock }) {
  return clock.freeze !== null && clock.phase !== "before" && serverNow() >= clock.freeze;
}

/** @param {Own} own */
function clockWords(own) {
  const { phase, start, end } = own.clock;
  if (phase === "before") return `starts in ${showSpan((start ?? 0) - serverNow() + 999)}`;
  const time = end === null ? "open" : phase === "ended" ? `ended ${showMoment(end)}` : `${showSpan(end - serverNow() + 999)} left`;
  return isFrozenNow(own) ? `${time}, frozen` : time;
}

/** @returns {Screen} */
function signInScreen() {
  const username = element("input", { type: "text", autocomplete: "username", autocapitalize: "off" });
  const password = element("input", { type: "password", autocomplete: "current-password" });
  const send = async () => {
    const { key } = /** @type {{ key: string }} */ (await tell("sign-in", { username: username.value, password: password.value }));
    location.assign(`${key}/${readLink().has("submission") ? location.hash : ""}`);
  };
  const form = actionForm("Sign in", send, labelled("Username", username), labelled("Password", password));
  return { root: element("section", { class: "card stack" }, element("p", {}, "Open the link that the host gave you, or sign in here."), form), update() {} };
}

/**
 * The name of the screen that the address asks for, and how to make it.
 * @param {Own} own
 * @returns {[string, () => Screen]}
 */
function wantedScreen(own) {
  const link = readLink();
  const [submission, match] = [link.get("submission"), link.get("match")];
  const first = own.role === "host" ? "host" : own.tasks.length > 0 ? "task" : "standings";
  const tab = link.get("tab") ?? (link.has("task") ? "task" : first);
  const task = link.get("task") ?? own.tasks[0]?.id ?? "";
  if (own.role === "public" && (submission || tab === "sign-in")) return ["sign-in", signInScreen];
  if (submission && match) return [`${submission} ${match}`, () => replayScreen(Number(submission), match)];
  if (submission) return [submission, () => submissionScreen(Number(submission))];
  if (tab === "messages") return [tab, () => messagesScreen(own)];
  if (tab === "host" && own.role === "host") return [tab, () => hostScreen(isFrozenNow)];
  if (tab === "submissions" && own.role !== "public") return [tab, () => submissionsScreen(own)];
  if (tab === "task" && own.role !== "public") return [`task ${task}`, () => taskScreen(task, own)];
  return ["standings", () => standingsScreen(isFrozenNow)];
}

/**
 * The host's messages that the viewer has not seen on the screen of messages.
 * @param {Own} own
 */
function unreadMessages(own) {
  const [name, all] = [`read-${own.contestId}-${own.team}`, own.messages.filter((one) => !one.sender)];
  if (openScreen?.name === "messages") remember("localStorage", name, String(all.at(-1)?.time ?? 0));
  const read = openScreen?.name === "messages" ? Infinity : Number(recall("localStorage", name));
  return own.role === "host" ? [] : all.filter((one) => one.time > read);
}

/** @param {Own} own */
function showTabs(own) {
  const unread = unreadMessages(own);
  const count = own.role === "host" ? openQuestions(own).length : unread.length;
  const plain = (/** @type {string} */ name, /** @type {string} */ words) => [name, words, linkTo({ tab: name })];
  const tabs = [
    ...(own.role === "host" ? [plain("host", "Host")] : []),
    ...own.tasks.map((task) => [`task ${task.id}`, `${task.label}: ${task.name}`, linkTo({ task: task.id })]),
    ...(own.role === "public" ? [] : [plain("submissions", "Submissions")]),
    plain("standings", "Standings"),
    plain("messages", count > 0 ? `Messages (${count})` : "Messages"),
    ...(own.role === "public" ? [plain("sign-in", "Sign in")] : []),
  ];
  refill(frame.tabs, [tabs, openScreen?.name], () =>
    tabs.map(([name, words, href]) => element("a", { href, "data-key": name, "aria-current": name === openScreen?.name && "page" }, words)),
  );
  refill(frame.unread, unread.at(-1), () => unread.slice(-1).map(messageCard));
  // After the end the public page is on the room's screen, which the table needs whole.
  frame.unread.hidden = unread.length === 0 || (own.role === "public" && own.clock.phase === "ended");
}

function showEvent() {
  if (!eventData) return;
  const { own } = eventData;
  const [name, make] = wantedScreen(own);
  if (openScreen?.name !== name) {
    openScreen?.screen.close?.();
    openScreen = { name, screen: make() };
    fill(frame.screen, openScreen.screen.root);
  }
  document.title = own.title;
  setText(frame.title, own.title);
  setText(frame.viewer, own.role === "host" ? "the host" : (own.name ?? ""));
  frame.leave.hidden = own.role === "public";
  setText(frame.clock, clockWords(own));
  setText(frame.problem, own.problem ?? "");
  frame.problem.hidden = !own.problem;
  showTabs(own);
  openScreen.screen.update(eventData);
}

const { title: eventTitle, viewer: eventViewer, clock: eventClock, leave: eventLeave, ...belowHeading } = frame;
fill(
  find(document, "main", HTMLElement),
  element("div", { class: "stack" }, element("div", { class: "row" }, eventTitle, eventClock, eventViewer, eventLeave), ...Object.values(belowHeading)),
);
followEvent(
  (data) => {
    eventData = data;
    showEvent();
  },
  (words) => {
    setText(frame.connection, words);
    frame.connection.hidden = !words;
  },
);
addEventListener("hashchange", showEvent);
// The freeze begins by the clock alone, and the screens must then say so.
setInterval(() => {
  const wasFrozen = frame.clock.textContent?.endsWith("frozen");
  if (eventData) setText(frame.clock, clockWords(eventData.own));
  if (eventData && wasFrozen !== isFrozenNow(eventData.own)) showEvent();
}, 250);
