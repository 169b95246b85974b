// The keyboard. Page Up and Page Down are what a presenter's remote sends.

import { scrollAnswer } from "./answer.js";
import { byId, html } from "./dom.js";
import { changeSpeed } from "./transport.js";

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", PageUp: "Page Up", PageDown: "Page Down" };

export function wireKeys(player, kiosk, demos, open) {
  const press = (id) => () => byId(id).checkVisibility() && byId(id).click();
  const digits = demos.slice(0, 9).map(({ name }, at) => [at + 1, () => open(`demos/${name}`)]);
  const page = (direction) => () => scrollAnswer(direction) || player.skip(direction);
  const groups = {
    "Play or pause": { " ": press("play") },
    "One step back or on": { ArrowLeft: press("previous"), ArrowRight: press("next") },
    "Through the answer, or to the next news": { PageUp: page(-1), PageDown: page(1) },
    "To the start or the end": { Home: () => player.seek(0), End: () => player.toEnd() },
    "Slower or faster": { "-": () => changeSpeed(-1), "+": () => changeSpeed(1) },
    "The answer or the graph": { A: press("flip") },
    "New question, demos, threads": { N: press("open-ask"), D: press("open-demos"), T: press("open-threads") },
    "Play a demo": Object.fromEntries(digits),
    "Write to this thread": { C: () => byId("chat-message").focus() },
    "Stop or resume the run": { S: press("stop"), R: press("resume") },
    "Loop the demos, or leave the loop": { K: () => byId(kiosk.on ? "leave-kiosk" : "kiosk").click() },
    "Light or dark": { L: press("theme") },
    "Full screen": { F: toggleFullScreen },
    "This list": { "?": press("open-help") },
  };
  for (const [meaning, keys] of Object.entries(groups)) {
    const caps = Object.keys(keys).map((key) => html("kbd", {}, NAMES[key] ?? key));
    byId("keys").append(html("dt", {}, ...caps), html("dd", {}, meaning));
  }
  const actions = Object.assign({ "=": () => changeSpeed(1) }, ...Object.values(groups));
  document.onkeydown = (event) => {
    if (event.key === "Escape" && event.target.id === "chat-message") event.target.blur();
    else if (event.key === "Escape") press("close-cited")();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
    const inMenu = byId("menu").open && !isTextBox(event.target);
    const picks = inMenu && /^[K\d]$/.test(key) && key in actions;
    if (inMenu && !picks && /^\S$/.test(key)) byId("ask-message").focus();
    const action = actions[key];
    if (!action || (!picks && belongsElsewhere(event))) return;
    event.preventDefault();
    action();
  };
  // After a click with the mouse, Space should still pause and not press that button again.
  document.onclick = ({ detail, target }) => detail && target.closest("button")?.blur();
}

const isTextBox = (element) => element.matches("input:not([type])");

/** An empty box has no use for Space or for a key that moves, so those still drive the stage. */
function belongsElsewhere({ key, target }) {
  if (document.querySelector("dialog[open]")) return true;
  if (target.closest("#cited") && key.length > 1) return true; // keys that move scroll the page
  if (isTextBox(target)) return target.value !== "" || /^\S$/.test(key);
  return key === " " && target.matches("button, summary, [type=checkbox]");
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}
