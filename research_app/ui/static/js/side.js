// The panel beside the scene shows one thing at a time: the notebook, the sources or a cited page.

import { byId } from "./dom.js";

const side = byId("side");
let shown;

export const isOpen = (name) => side.dataset.pane === name;

export function openPane(name) {
  side.dataset.pane = name;
  for (const tab of side.querySelectorAll("[aria-controls]")) {
    const pane = byId(tab.getAttribute("aria-controls"));
    pane.hidden = pane.id !== name;
    tab.ariaPressed = !pane.hidden;
  }
  byId("open-cited").hidden = name !== "cited";
}

/** Each show starts with its notebook. */
export function showSide({ show }) {
  if (show !== shown) openPane("notebook");
  shown = show;
}

/** On a phone the panel lies below the screen. */
export function revealPane(name) {
  openPane(name);
  side.scrollIntoView({ block: "nearest" });
}

byId("close-cited").onclick = () => {
  openPane("notebook");
  byId("scene").scrollIntoView({ block: "nearest" });
};
