// The table of a run over many files, as far as it has got. A cell opens its quote.

import { byId, html } from "./dom.js";

// Any change lays the whole table out again, so it holds only the lines near those in sight.
const [LINES_DRAWN, LINES_ABOVE] = [120, 40];
const area = byId("rows");
const view = area.querySelector("div");
const table = area.querySelector("table");
const body = table.tBodies[0];
let shown = new Map(); // by key: { card, lines }
let lines = [];
let fresh = new Set();

/** By key, one card has the columns, and each of the others a file's rows. */
export function showRows(cards) {
  const known = shown;
  shown = new Map([...cards].map(([key, card]) => [key, kept(known.get(key), card) ?? { card, lines: linesOf(card) }]));
  const changed = [...shown].filter(([key, entry]) => entry !== known.get(key));
  if (!changed.length && shown.size === known.size) return;
  const heading = [...cards.values()].find(({ columns }) => columns);
  lines = [...shown.values()].flatMap((entry) => entry.lines);
  fresh = new Set(known.size ? changed.flatMap(([, entry]) => entry.lines) : []);
  area.hidden = !heading;
  if (!heading) return body.replaceChildren();
  area.querySelector("h3").dataset.count = heading.text;
  table.tHead.rows[0].replaceChildren(...heading.columns.map((name) => html("th", { dir: "auto" }, name)));
  table.ariaRowCount = lines.length + 1;
  const last = lines.findLastIndex((line) => fresh.has(line));
  drawAround(last);
  const row = lines[last]?.element;
  view.scrollTop = row ? table.offsetTop + row.offsetTop + 2 * row.offsetHeight - view.clientHeight : 0;
}

/** Rows that are arriving are fetched again and again, so an equal card is no news. */
function kept(entry, card) {
  return entry && (entry.card === card || JSON.stringify(entry.card) === JSON.stringify(card)) ? entry : null;
}

const linesOf = ({ text, rows = [] }) => rows.map((cells) => ({ path: text, cells }));

/** A line that stays is left in place, so that it keeps the focus and a click on it lands. */
function drawAround(middle) {
  const first = Math.max(Math.min(middle - LINES_ABOVE, lines.length - LINES_DRAWN), 0);
  const rows = lines.slice(first, first + LINES_DRAWN).map((line, at) => {
    line.element ??= rowOf(line);
    line.element.classList.toggle("fresh", fresh.has(line));
    line.element.ariaRowIndex = first + at + 2;
    return line.element;
  });
  for (const row of [...body.rows]) if (!rows.includes(row)) row.remove();
  let next = body.firstChild;
  for (const row of rows) {
    if (row === next) next = next.nextSibling;
    else body.insertBefore(row, next);
  }
  table.style.setProperty("--above", first);
  table.style.setProperty("--below", lines.length - first - rows.length);
}

function rowOf({ path, cells }) {
  const cell = ([text, findings]) =>
    html("td", { dir: "auto" }, findings ? html("button", { class: "link", title: text, "data-findings": findings }, text) : text);
  return html("tr", {}, html("th", { dir: "auto" }, path), ...cells.map(cell));
}

function drawInSight() {
  if (view.scrollHeight) drawAround(Math.floor((lines.length * view.scrollTop) / view.scrollHeight));
}

view.onscroll = drawInSight;
new ResizeObserver(drawInSight).observe(view); // it may have changed behind another pane
