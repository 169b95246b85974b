// One card of the notebook. Its buttons write a chat command, which the user then sends.

import { html, icon } from "./dom.js";

const IDS_NAMED = 8;
const ANSWER_ICONS = { complete: "check", partial: "half", checked: "check", refused: "cross" };
const REMARKS = {
  parked: "Set aside",
  partial: "Partly answered",
  withdrawn: "Withdrawn",
  superseded: "Merged into a later fact",
};
const CLOSED = { Reopen: "/reopen", "Add evidence": "/evidence" };
const ACTIONS = {
  active: { Reject: "/reject", Merge: "/merge" },
  open: { "Add evidence": "/evidence" },
  parked: { Reopen: "/reopen" },
  complete: CLOSED,
  partial: CLOSED,
};

export function cardElement(card) {
  const { id, state = "", text, answer, quote } = card;
  const tag = id && html("span", { class: "tag" }, id);
  const mark = ANSWER_ICONS[state] && icon(ANSWER_ICONS[state]);
  return html(
    "li",
    { class: `card ${state}`, ...(id && { "data-id": id }) },
    text && html("p", { class: "text", dir: "auto" }, tag, text),
    answer && html("p", { class: "answer" }, mark, html("bdi", {}, answer)),
    quote && html("p", { class: "text quote", dir: "auto" }, !text && tag, quote),
    note(card),
    actions(card),
  );
}

function note({ id, state, note, link, in_file, refers }) {
  const words = [REMARKS[state], note, refers && `see ${firstOf(refers)}`].filter(Boolean);
  if (!words.length) return null;
  const text = words.join(" · ");
  const linked = link && html("a", { href: link, target: "_blank", rel: "noreferrer" }, text);
  const cited = in_file && html("button", { class: "link", "data-findings": id }, text);
  return html("p", { class: "note", dir: "auto" }, linked || cited || text);
}

/** A total rests on every cell of its table. */
function firstOf(ids) {
  const more = ids.length - IDS_NAMED;
  return ids.slice(0, IDS_NAMED).join(", ") + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

function actions({ id, state }) {
  const buttons = Object.entries(ACTIONS[state] ?? {}).map(([label, command]) =>
    html("button", { "data-command": command, "aria-label": `${label} ${id}` }, label),
  );
  return buttons.length > 0 && html("p", { class: "actions" }, ...buttons);
}
