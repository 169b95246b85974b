// Where a run ended, its report takes the graph's place. It is the page that the download gives.

import { byId, html } from "./dom.js";
import { adoptReport } from "./report.js";

const RETRY_MILLISECONDS = 2000;
const panel = byId("answer");
let loaded = "";
let graphWantedAt = null;

export function wireAnswer(player) {
  byId("flip").onclick = () => {
    const { frames } = player.show;
    graphWantedAt = panel.hidden ? null : player.position;
    player.seek(player.frame.report ? player.position : frames.findLastIndex(({ report }) => report));
  };
}

export function showAnswer({ show, frame, position, playing }) {
  const report = !playing && frame?.report;
  if (position !== graphWantedAt) graphWantedAt = null;
  panel.hidden = !report || graphWantedAt !== null;
  const onOffer = !show.state.running && show.frames.some((each) => each.report);
  const which = report || show.frames.at(-1)?.report ? "the answer" : "the last answer";
  byId("flip").hidden = !report && !onOffer;
  byId("flip").textContent = `Show ${panel.hidden ? which : "the graph"}`;
  if (panel.hidden || loaded === `${show.state.id} ${report.number}`) return;
  loaded = `${show.state.id} ${report.number}`;
  const address = `api/${show.path}/answers/${report.number}/report`;
  load(`${address}.html`, show);
  Object.assign(byId("coverage"), { textContent: report.coverage, hidden: !report.coverage });
  for (const link of byId("downloads").children) {
    link.href = `${address}.${link.dataset.format}`;
    link.download = `${report.file_name}.${link.dataset.format}`;
    link.hidden = "tables" in link.dataset && !report.has_tables;
  }
}

/** By a screenful, 1 or -1. False if no answer is shown, or it has no more in that direction. */
export function scrollAnswer(direction) {
  const view = !panel.hidden && panel.querySelector("iframe")?.contentDocument?.documentElement;
  if (!view) return false;
  const before = view.scrollTop;
  view.scrollTop += direction * 0.85 * view.clientHeight;
  return view.scrollTop !== before;
}

/** A new frame each time, as a changed `src` would lengthen the browser's history. */
function load(address, show) {
  const frame = html("iframe", { title: "The answer", src: address });
  frame.onload = () => {
    const arrived = Boolean(frame.contentDocument?.querySelector("main"));
    byId("answer-missing").hidden = arrived;
    frame.classList.toggle("arrived", arrived);
    if (arrived) adoptReport(frame.contentDocument, show);
    else setTimeout(() => frame.isConnected && load(address, show), RETRY_MILLISECONDS);
  };
  panel.querySelector("iframe")?.remove();
  panel.append(frame);
}
