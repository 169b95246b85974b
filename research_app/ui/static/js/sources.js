// Where the research looks: folders and services, each file and how much of it was read.

import { get, showProblem } from "./api.js";
import { byId, html } from "./dom.js";
import { isOpen, openPane, revealPane } from "./side.js";
import { makeSortable } from "./sorting.js";

const pane = byId("sources");
let listed;

export function wireSources(player) {
  const open = (how) => () => {
    listed = null; // the folder may have changed
    how("sources");
    showSources(player);
  };
  byId("open-notebook").onclick = () => openPane("notebook");
  byId("open-sources").onclick = open(openPane);
  byId("coverage").onclick = open(revealPane);
}

export async function showSources({ show, frame }) {
  const path = `${show.path && `${show.path}/`}sources?answer=${frame?.report?.number ?? 0}`;
  if (!isOpen("sources") || path === listed) return;
  listed = path;
  pane.replaceChildren(html("p", { class: "remark" }, "Looking at the sources…"));
  const sources = await get(path).catch(showProblem);
  if (path === listed) pane.replaceChildren(...(sources ? parts(sources) : []).filter(Boolean));
}

function parts({ places, count, files, skipped }) {
  const shown = files.length < count ? `The first ${files.length} of ${count} files` : "Files";
  return [
    html("h3", {}, "Researched in"),
    html("ul", {}, ...places.map((place) => html("li", { dir: "auto" }, place))),
    skipped.length && table("Skipped, or read only in part", ["File", "Why"], skipped),
    files.length && table(shown, ["File", "Size", "Read"], files),
  ];
}

function table(caption, columns, rows) {
  const line = (tag, texts) => html("tr", {}, ...texts.map((text) => html(tag, { dir: "auto" }, text)));
  const body = html("tbody", {}, ...rows.map((row) => line("td", row)));
  return makeSortable(html("table", {}, html("caption", {}, caption), html("thead", {}, line("th", columns)), body));
}
