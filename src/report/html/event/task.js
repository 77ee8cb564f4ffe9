// A task's screen: its statement and downloads, the form to submit with, and the viewer's own submissions.

/** @import { Markup, Own, Statement, TaskCard } from "report" */
/** @import { Screen } from "./parts.js" */
import { element, figures, fill } from "../page/dom.js";
import { showMemory } from "../page/format.js";
import { recall, remember } from "../page/storage.js";
import { actionForm, apiAddress, attempt, labelled, outcomeLine, refill } from "./parts.js";
import { ask, ownAddress } from "./server.js";
import { submissionList } from "./submissions.js";

/**
 * @param {Markup} markup
 * @returns {Node | string}
 */
function fromMarkup(markup) {
  if (typeof markup === "string") return markup;
  const [children, address] = [markup.children.map(fromMarkup), markup.address ?? undefined];
  if (markup.tag === "img") return element("img", { src: address, alt: element("p", {}, ...children).textContent ?? "" });
  if (markup.tag === "a") return element("a", { href: address, target: "_blank", rel: "noreferrer" }, ...children);
  return element(/** @type {"p"} */ (markup.tag), {}, ...children);
}

/**
 * @param {TaskCard} task
 * @param {Statement} statement
 * @param {Own} own
 */
function statementParts(task, statement, own) {
  const query = new URLSearchParams({ task: task.id });
  const download = (/** @type {string} */ name, /** @type {string} */ words) =>
    element("a", { href: ownAddress(`download/${name}?${query}`), class: "download" }, words);
  const sampleBox = (/** @type {string} */ name, /** @type {string} */ text) =>
    element("figure", {}, element("figcaption", { class: "muted" }, name), element("pre", {}, text));
  const samples = statement.samples.map(({ input, answer }, at) =>
    element("div", { class: "sample" }, sampleBox(`Sample ${at + 1}`, input), answer !== null && sampleBox("Answer", answer)),
  );
  return [
    element("div", { class: "statement" }, ...statement.text.map(fromMarkup)),
    ...samples,
    element(
      "p",
      { class: "row" },
      statement.isDocument && download("statement", "Statement (PDF)"),
      task.hasSamples && download("samples", "Samples"),
      task.hasStarter && download("starter", "Starter"),
      own.hasKit && download("kit", "Kit, to check your work at home"),
    ),
  ];
}

/**
 * @param {string} task Its id.
 * @param {() => Own} latest
 */
function submitForm(task, latest) {
  const files = element("input", { type: "file", multiple: true });
  const text = element("textarea", { rows: 6, spellcheck: "false", autocapitalize: "off", autocorrect: "off" });
  const options = latest().languages.map((one) => element("option", { value: one.id }, one.id));
  const language = element("select", {}, element("option", { value: "" }, "choose…"), ...options);
  language.value = recall("localStorage", "language") ?? "";
  const send = async () => {
    const [own, form, chosen] = [latest(), new FormData(), [...(files.files ?? [])]];
    if (chosen.length > 0 === (text.value.trim() !== "")) throw new Error("choose a file or paste text, but not both");
    if (chosen.length === 0) {
      const pasted = own.languages.find((one) => one.id === language.value);
      if (!pasted) throw new Error("choose the language of the text");
      remember("localStorage", "language", pasted.id);
      form.append("language", pasted.id);
      chosen.push(new File([text.value], `main.${pasted.extension}`));
    }
    if (chosen.reduce((sum, file) => sum + file.size, 0) > own.maxSize) {
      throw new Error(`it is too large: a submission is at most ${own.maxSize < 2 ** 20 ? `${own.maxSize} bytes` : showMemory(own.maxSize)}`);
    }
    form.append("problem", task);
    chosen.forEach((file) => form.append("code[]", file));
    const stored = /** @type {{ id: string }} */ (await ask(apiAddress(own, "submissions"), { method: "POST", body: form }));
    [files.value, text.value] = ["", ""];
    return `Received as submission ${stored.id}.`;
  };
  const fields = [labelled("Files, or an archive", files), labelled("Or paste the text", text), labelled("Language of the text", language)];
  return actionForm("Submit", send, ...fields);
}

/**
 * @param {string} id
 * @param {Own} first
 * @returns {Screen}
 */
export function taskScreen(id, first) {
  let latest = first;
  const [heading, body, list] = [0, 1, 2].map(() => element("div", { class: "stack" }));
  const [line, closed] = [outcomeLine(), element("p", { class: "notice" }, "The event has ended.")];
  const form = first.role === "entrant" && submitForm(id, () => latest);
  const side = element("div", { class: "stack" }, form && element("section", { class: "card stack" }, closed, form), element("section", { class: "card" }, list));
  let edition = "";
  return {
    root: element("div", { class: "halves" }, element("section", { class: "card stack" }, heading, line, body), side),
    update({ own }) {
      latest = own;
      closed.hidden = own.clock.phase !== "ended";
      if (form) form.hidden = !closed.hidden;
      const task = own.tasks.find((one) => one.id === id);
      refill(heading, task, () => (task ? [element("h2", {}, `${task.label}: ${task.name}`), figures(task.terms)] : ["There is no such task."]));
      const submissions = own.submissions.filter((one) => one.task === task?.name);
      refill(list, submissions, () => submissionList(submissions, own));
      body.hidden = !task;
      if (!task || edition === task.edition) return;
      edition = task.edition;
      attempt(line, async () => {
        const statement = await ask(`statement?${new URLSearchParams({ task: id })}`).catch((error) => {
          edition = "";
          throw error;
        });
        fill(body, ...statementParts(task, /** @type {Statement} */ (statement), own));
      });
    },
  };
}
