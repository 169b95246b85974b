// Makes the report, which has no script of its own, a part of the stage.

import { openCitation } from "./cited.js";
import { byId } from "./dom.js";
import { makeSortable } from "./sorting.js";

/** Whatever a visitor does in the report, the page around it should hear of too. */
export const ACTIVITY = ["pointerdown", "pointermove", "wheel", "keydown"];

const style = await (await fetch("css/report.css")).text();
const root = document.documentElement;

export function adoptReport(report, show) {
  const sheet = new report.defaultView.CSSStyleSheet();
  sheet.replaceSync(style);
  report.adoptedStyleSheets = [sheet];
  for (const link of report.links) link.target = "_blank";
  for (const type of ACTIVITY) report.addEventListener(type, () => dispatchEvent(new Event(type)));
  report.onkeydown = (event) => document.onkeydown(event);
  report.querySelectorAll("table.grid").forEach(makeSortable);
  report.onclick = (event) => followCitation(event, show);
  matchStage();
}

/** A click anywhere in a table's cell counts as one on its citation. */
function followCitation(event, show) {
  const cited = event.target.closest("[data-findings]");
  if (!cited) return event.target.closest(".grid tbody :is(td, th)")?.querySelector("[data-findings]")?.click();
  // A popover is kept for what no file can show: a formula, or a page on the web.
  const popover = cited.popoverTargetElement;
  const saysMore = popover?.querySelector('.formula, a[href^="http"]') || !popover?.querySelector('a[href^="file:"]');
  if (!popover || !saysMore) event.preventDefault();
  cited.ownerDocument.querySelector(".opened")?.classList.remove("opened");
  cited.classList.add("opened");
  openCitation(show, cited.dataset.findings);
}

function matchStage() {
  const report = byId("answer").querySelector("iframe")?.contentDocument?.documentElement;
  const { fontSize, colorScheme } = getComputedStyle(root);
  if (report) Object.assign(report.style, { fontSize, colorScheme });
}

addEventListener("resize", matchStage);
new MutationObserver(matchStage).observe(root, { attributeFilter: ["data-theme"] });
