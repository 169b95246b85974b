// The large caption, and what has been spent.

import { byId, icon, reducedMotion } from "./dom.js";
import { nodeNamed } from "./graph.js";

const SIZES = [2.3, 1.95, 1.55, 1.3, 1.1, 0.95, 0.85]; // rem
const caption = byId("caption");
let said = "";

export function showCaption({ node, lead, text, detail = "", icon: named, busy = false }) {
  const saying = JSON.stringify([node, lead, text, detail]);
  if (saying === said) return; // a screen reader would read it out again
  said = saying;
  caption.dataset.lane = nodeNamed(node)?.colour ?? (named === "cross" ? 3 : 0);
  caption.classList.toggle("busy", busy);
  byId("caption-icon").replaceChildren(icon(named ?? nodeNamed(node)?.icon ?? "dot"));
  byId("caption-lead").textContent = lead;
  byId("caption-text").textContent = text;
  byId("caption-detail").textContent = detail;
  fit();
  if (reducedMotion.matches) return;
  byId("caption-words").animate([{ opacity: 0.2, translate: "0 .4rem", offset: 0 }], 200);
}

export function showSpend(spent = {}) {
  const { searches = 0, model_calls = 0, input_tokens = 0, output_tokens = 0, cost_usd = 0 } = spent;
  byId("searches").textContent = searches;
  byId("model-calls").textContent = model_calls;
  byId("tokens").textContent = (input_tokens + output_tokens).toLocaleString("en");
  byId("cost").textContent = cost_usd === null ? "unknown" : `$${cost_usd.toFixed(cost_usd && 3)}`;
}

/** The largest type in which all the words fit. What still does not can be scrolled to. */
function fit() {
  const words = byId("caption-words");
  for (const size of SIZES) {
    words.style.setProperty("--size", `${size}rem`);
    if (words.scrollHeight <= words.clientHeight) return;
  }
}

new ResizeObserver(fit).observe(caption);
