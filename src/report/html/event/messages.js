// Questions, answers and announcements.

/** @import { MessageRow, Own } from "report" */
/** @import { Screen } from "./parts.js" */
import { element } from "../page/dom.js";
import { actionForm, apiAddress, labelled, refill, showMoment } from "./parts.js";
import { tell } from "./server.js";

/** @param {Own} own */
export function openQuestions({ messages }) {
  return messages.filter((one) => one.sender && !messages.some((other) => other.replyTo === one.id && !other.sender));
}

/** @param {MessageRow} message */
export function messageCard({ sender, recipient, replyTo, task, time, text }) {
  const kind = sender ? `Question from ${sender[0]}` : recipient ? `Answer to ${recipient}` : replyTo ? "Answer to all" : "Announcement";
  const about = [kind, task && `about ${task}`, showMoment(time)].filter(Boolean).join(" · ");
  return element("article", { class: `message ${sender ? "question" : ""}` }, element("small", { class: "muted" }, about), element("p", {}, text));
}

/**
 * @param {MessageRow} question
 * @param {Own} own
 */
function answerForm(question, own) {
  const [text, isForAll] = [element("textarea", { rows: 2 }), element("input", { type: "checkbox" })];
  const send = async () => {
    // The others cannot read the question, so an answer to all quotes it, without its author's name.
    const quoted = isForAll.checked && text.value.trim() ? `Question: ${question.text.slice(0, 1000)}\n\nAnswer: ${text.value}` : text.value;
    const to = isForAll.checked ? null : [question.sender?.[1]];
    await tell(apiAddress(own, "clarifications"), { text: quoted, reply_to_id: String(question.id), to_team_ids: to });
  };
  const choice = element("label", {}, isForAll, " Send it to everyone, with the question");
  return element("div", { class: "stack" }, messageCard(question), actionForm("Answer", send, labelled("Your answer", text), choice));
}

/**
 * @param {Own} first
 * @returns {Screen}
 */
export function messagesScreen(first) {
  const [text, task, isHost] = [element("textarea", { rows: 3 }), element("select"), first.role === "host"];
  const send = async () => {
    await tell(apiAddress(first, "clarifications"), { text: text.value, problem_id: task.value || null });
    text.value = "";
    return "Sent.";
  };
  const fields = [labelled(isHost ? "An announcement to everyone" : "Your question to the host", text), labelled("About", task)];
  const form = first.role !== "public" && element("section", { class: "card" }, actionForm(isHost ? "Announce" : "Ask", send, ...fields));
  const [questions, list] = [element("section", { class: "card stack" }), element("section", { class: "card stack" })];
  /** @type {Map<number, HTMLElement>} */
  const forms = new Map();
  return {
    root: element("div", { class: "stack" }, questions, form, list),
    update({ own }) {
      const options = [["", "the event"], ...own.tasks.map((one) => [one.id, one.name])];
      refill(task, options, () => options.map(([value, name]) => element("option", { value }, name)));
      // A form stays in place while its question is open, since the host may be typing in it.
      const open = isHost ? openQuestions(own) : [];
      forms.forEach((node, id) => open.some((one) => one.id === id) || node.remove());
      for (const question of open.filter((one) => !forms.has(one.id))) {
        forms.set(question.id, questions.appendChild(answerForm(question, own)));
      }
      questions.hidden = open.length === 0;
      refill(list, own.messages, () => (own.messages.length > 0 ? own.messages.toReversed().map(messageCard) : ["There are no messages yet."]));
    },
  };
}
