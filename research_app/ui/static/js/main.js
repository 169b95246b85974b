// Wires the parts together. The address names the show, and the tab remembers the place in it.

import { wireAnswer } from "./answer.js";
import { get } from "./api.js";
import { wireChat } from "./chat.js";
import { openCitation } from "./cited.js";
import { byId, loadIcons } from "./dom.js";
import { wireKeys } from "./keys.js";
import { Kiosk } from "./kiosk.js";
import { openMenu, wireMenu } from "./menu.js";
import { Player } from "./player.js";
import { render } from "./render.js";
import { Show } from "./show.js";
import { wireSources } from "./sources.js";
import { wireTransport } from "./transport.js";

const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? "";

const [setup] = await Promise.all([get("setup"), loadIcons()]);
const saved = JSON.parse(sessionStorage.place ?? "{}");
// What the command line says now wins over what this tab did under an earlier server.
const startsLooping = saved.server === setup.server ? saved.kiosk : setup.kiosk;
const player = new Player(() => {
  render(player, setup.graphs);
  kiosk.watch();
});
const kiosk = new Kiosk(setup.demos, player, open);
let opening = player.show;

/** A demo plays from its start, and a thread opens at its end, unless `place` says otherwise. */
function open(path, place) {
  byId("menu").close();
  document.activeElement.blur(); // the button that opened the menu would take the next Space
  history.replaceState(null, "", `#${path}`);
  opening.leave();
  const show = (opening = new Show(path));
  show.follow(() => {
    if (player.show === show) return player.refresh();
    const { position, playing } = place ?? { position: show.isThread ? Infinity : 0, playing: true };
    player.load(show, position, playing);
    if (!place?.asked) return;
    if (!show.state.running) player.toEnd();
    byId("chat-message").focus();
  });
}

function openAddress() {
  const path = location.hash.slice(1);
  const isShow = /^(demos|threads)\/[^/?]+$/.test(path);
  if (kiosk.on ? kiosk.paths.includes(path) : isShow) open(path, saved.path === path ? saved : undefined);
  else if (kiosk.on) kiosk.next();
  else openMenu();
  delete saved.path;
}

function toggleTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = localStorage.theme = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
}

player.speed = saved.server === setup.server ? saved.speed : 1;
wireTransport(player);
wireAnswer(player);
wireSources(player);
wireChat(player, setup);
wireMenu(setup, open);
wireKeys(player, kiosk, setup.demos, open);
byId("notebook").addEventListener("click", ({ target }) => {
  if (target.dataset.findings) openCitation(player.show, target.dataset.findings);
});
byId("theme").onclick = toggleTheme;
byId("open-help").onclick = () => byId("help").showModal();
byId("leave-kiosk").onclick = () => kiosk.turn(false);
byId("kiosk").onclick = () => {
  kiosk.turn(true);
  kiosk.next();
};
for (const button of document.querySelectorAll("dialog .close")) {
  button.onclick = () => button.parentNode.close();
}
addEventListener("hashchange", openAddress);
addEventListener("pagehide", () => {
  const { show, position, playing } = player;
  const settings = { server: setup.server, speed: kiosk.speed, kiosk: kiosk.on };
  sessionStorage.place = JSON.stringify({ path: show.path, position, playing, ...settings });
});

kiosk.turn(startsLooping);
player.refresh();
openAddress();
