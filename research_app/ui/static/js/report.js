// Makes the report, which has no script of its own, a part of the stage.

import { byId } from "./dom.js";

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
  matchStage();
}

function matchStage() {
  const report = byId("answer").querySelector("iframe")?.contentDocument?.documentElement;
  const { fontSize, colorScheme } = getComputedStyle(root);
  if (report) Object.assign(report.style, { fontSize, colorScheme });
}

addEventListener("resize", matchStage);
new MutationObserver(matchStage).observe(root, { attributeFilter: ["data-theme"] });
