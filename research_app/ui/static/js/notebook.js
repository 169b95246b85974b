// The document at any step. Frames say which cards changed; the rules stay on the server.

import { cardElement } from "./cards.js";
import { byId, reducedMotion } from "./dom.js";
import { showRows } from "./rows.js";

const notebook = byId("notebook");
const shown = new Map(); // by key: { card, element }
let fresh = [];

/** The cards that changed in the frame `newsAt` stand out. */
export function showNotebook(frames, position, newsAt, arriving = {}) {
  const [cards, rows] = [new Map(), new Map()];
  for (const frame of frames.slice(0, position + 1)) {
    for (const [key, card] of Object.entries(frame.cards)) {
      if (card) (card.shelf === "rows" ? rows : cards).set(key, card);
      else if (!cards.delete(key)) rows.delete(key);
    }
  }
  for (const [key, card] of Object.entries(arriving)) if (rows.has(key)) rows.set(key, card);
  showRows(rows);
  const changed = [...cards].filter(([key, card]) => shown.get(key)?.card !== card);
  const gone = [...shown.keys()].filter((key) => !cards.has(key));
  for (const key of gone) {
    shown.get(key).element.remove();
    shown.delete(key);
  }
  const animated = changed.length <= 4 && !reducedMotion.matches;
  for (const [key, card] of changed) place(key, card, animated);
  if (changed.length || gone.length) tidyShelves(cards);
  const moved = highlight(Object.keys(frames[newsAt]?.cards ?? {}));
  if (moved || changed.length) scrollShelves();
}

function shelfOf({ shelf, state }) {
  if (shelf !== "questions") return shelf;
  return state === "open" || state === "parked" ? "open" : "closed";
}

function place(key, card, animated) {
  const old = shown.get(key)?.element;
  const cameFrom = animated && old?.getBoundingClientRect().y;
  const element = cardElement(card);
  const list = notebook.querySelector(`[data-shelf="${shelfOf(card)}"] ul`);
  if (old?.parentNode === list) old.replaceWith(element);
  else list.append(element);
  old?.remove();
  shown.set(key, { card, element });
  if (!animated) return;
  const slide = old ? `0 ${cameFrom - element.getBoundingClientRect().y}px` : "-1.5rem 0";
  const start = { translate: slide, opacity: old ? 1 : 0, offset: 0 };
  element.animate([start], { duration: 450, easing: "cubic-bezier(.2, .8, .2, 1)" });
}

/** Cards stand in the order in which they first appeared, however the timeline got here. */
function tidyShelves(cards) {
  for (const shelf of notebook.querySelectorAll("[data-shelf]")) {
    const list = shelf.querySelector("ul");
    let next = list.firstChild;
    for (const [key, card] of cards) {
      if (shelfOf(card) !== shelf.dataset.shelf) continue;
      const { element } = shown.get(key);
      if (element === next) next = next.nextSibling;
      else list.insertBefore(element, next);
    }
    shelf.querySelector("h3").dataset.count = list.childElementCount || "";
  }
}

function highlight(keys) {
  const elements = keys.map((key) => shown.get(key)?.element).filter(Boolean);
  if (elements.length === fresh.length && elements.every((element, at) => element === fresh[at])) return false;
  for (const element of fresh) element.classList.remove("fresh");
  for (const element of elements) element.classList.add("fresh");
  fresh = elements;
  return true;
}

/** Each shelf shows its news, or else its latest card; open questions show the next in line. */
function scrollShelves() {
  for (const list of notebook.querySelectorAll("[data-shelf] ul")) {
    const usual = list.parentNode.dataset.shelf === "open" ? list.firstChild : list.lastChild;
    const card = fresh.findLast((element) => element.parentNode === list) ?? usual;
    if (!card) continue;
    const margin = list.firstChild.offsetTop;
    const top = card.offsetTop - margin + Math.min(card.offsetHeight + 2 * margin - list.clientHeight, 0);
    list.scrollTo({ top, behavior: reducedMotion.matches ? "instant" : "smooth" });
  }
}
