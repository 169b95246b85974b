// Choosing what to watch: a new question, a demo or a past thread.

import { action, get, post, showProblem } from "./api.js";
import { byId, html } from "./dom.js";

const menu = byId("menu");

export function wireMenu({ demos, sources, quotes, review }, open) {
  const model = quotes ? " With no model key, it quotes its sources and does not reason." : "";
  byId("ask-about").textContent = `Researches in ${sources.join(" and ")}.${model}`;
  byId("ask-review").checked = review;
  byId("demos").append(...demos.map(demoItem));
  byId("ask").onsubmit = action(async () => {
    const asked = { message: byId("ask-message").value, review: byId("ask-review").checked };
    const { thread } = await post("threads", asked);
    byId("ask-message").value = "";
    open(`threads/${thread}`, { position: 0, playing: true, asked: true });
  });
  menu.onclick = (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    open(link.hash.slice(1));
  };
  byId("open-ask").onclick = () => openMenu("#ask-message");
  byId("open-demos").onclick = () => openMenu("#demos a");
  byId("open-threads").onclick = () => openMenu("#threads a");
}

/** With nothing to `focus`, a demo's key plays it, and any other starts a question. */
export async function openMenu(focus) {
  menu.showModal();
  (menu.querySelector(focus) ?? menu).focus();
  const threads = await get("threads").catch(showProblem);
  byId("threads").replaceChildren(...(threads ?? []).map(threadItem));
  if (focus?.startsWith("#threads")) menu.querySelector(focus)?.focus();
}

function demoItem({ name, title, question }, at) {
  const parts = [html("kbd", { "aria-hidden": true }, `${at + 1}`), html("b", {}, title), html("span", {}, question)];
  return html("li", { "data-lane": at % 4 }, html("a", { href: `#demos/${name}` }, ...parts));
}

function threadItem({ thread, first_question, status, updated }) {
  const when = new Date(updated).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const about = html("small", {}, `${thread} · ${status} · ${when}`);
  const href = `#threads/${encodeURIComponent(thread)}`;
  return html("li", {}, html("a", { href }, html("span", { dir: "auto" }, first_question), about));
}
