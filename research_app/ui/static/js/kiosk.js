// Loops the demos. It waits for a visitor who reads, and undoes what they changed once they leave.

import { byId } from "./dom.js";
import { ACTIVITY } from "./report.js";

const ANSWER_MILLISECONDS = 12_000;
const VISITOR_MILLISECONDS = 60_000;

export class Kiosk {
  on = false;
  #speed = 1;
  #timer;

  constructor(demos, player, open) {
    this.paths = demos.map(({ name }) => `demos/${name}`);
    this.player = player;
    this.open = open;
    for (const type of ACTIVITY) addEventListener(type, () => this.watch(VISITOR_MILLISECONDS), true);
  }

  /** The loop keeps the speed that it was started at. */
  turn(on) {
    this.on = on;
    this.#speed = this.player.speed;
    document.body.classList.toggle("kiosk", on);
    byId("leave-kiosk").hidden = !on;
    this.watch();
  }

  get speed() {
    return this.on ? this.#speed : this.player.speed;
  }

  next() {
    const at = this.paths.indexOf(this.player.show.path);
    this.player.speed = this.#speed;
    this.open(this.paths[(at + 1) % this.paths.length]);
  }

  /** Called whenever the player or a visitor moves. */
  watch(onAnswer = ANSWER_MILLISECONDS) {
    clearTimeout(this.#timer);
    const { playing, atEnd } = this.player;
    if (!this.on || playing) return;
    if (atEnd) this.#timer = setTimeout(() => this.next(), onAnswer);
    else this.#timer = setTimeout(() => this.player.toggle(), VISITOR_MILLISECONDS);
  }
}
