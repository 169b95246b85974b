// The table of a run over many files, as far as it has got. A cell opens its quote.

import { byId, html } from "./dom.js";

const area = byId("rows");
let shown = []; // as JSON, since rows that are arriving are fetched again and again

/** One card has the columns, and each of the others a file's rows. */
export function showRows(cards) {
  const [known, now] = [new Set(shown), cards.map((card) => JSON.stringify(card))];
  if (now.length === shown.length && now.every((card) => known.has(card))) return;
  shown = now;
  const heading = cards.find(({ columns }) => columns);
  area.hidden = !heading;
  if (!heading) return;
  const isNews = (card) => known.size > 0 && !known.has(JSON.stringify(card));
  const lines = cards.flatMap((card) => (card.rows ?? []).map((cells) => line(card.text, cells, isNews(card))));
  const head = html("thead", {}, html("tr", {}, ...heading.columns.map((name) => html("th", { dir: "auto" }, name))));
  const view = area.querySelector("div");
  area.querySelector("h3").dataset.count = heading.text;
  view.replaceChildren(html("table", {}, head, html("tbody", {}, ...lines)));
  const last = lines.findLast((row) => row.classList.contains("fresh"));
  view.scrollTop = last ? last.offsetTop + 2 * last.offsetHeight - view.clientHeight : 0;
}

function line(path, cells, isNews) {
  const cell = ([text, findings]) =>
    html("td", { dir: "auto" }, findings ? html("button", { class: "link", title: text, "data-findings": findings }, text) : text);
  return html("tr", isNews ? { class: "fresh" } : {}, html("th", { dir: "auto" }, path), ...cells.map(cell));
}
