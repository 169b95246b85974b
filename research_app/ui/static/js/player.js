// Moves through a show's frames, staying on each for as long as it asks.

import { reducedMotion } from "./dom.js";
import { Show } from "./show.js";

const PATIENCE_MILLISECONDS = 300;

export class Player {
  show = new Show();
  position = -1;
  playing = false;
  speed = 1;
  /** True once playback has caught up with a node that takes a while. */
  waiting = false;
  /** Play lags behind a run. Whoever has not paused or gone back wants its answer when it ends. */
  #awaitsAnswer = false;
  #timer = null;
  #patience = null;

  constructor(onChange) {
    this.onChange = onChange;
  }

  get frame() {
    return this.show.frames[this.position];
  }

  get last() {
    return this.show.frames.length - 1;
  }

  get atEnd() {
    return this.position >= this.last;
  }

  load(show, position, playing) {
    this.show = show;
    this.#awaitsAnswer = playing && show.isThread && show.state.running;
    this.#go(position, playing);
  }

  /** The show has new frames, or its run has ended. */
  refresh() {
    if (this.#awaitsAnswer && !this.show.state.running) this.toEnd();
    else if (this.#timer || (this.playing && this.atEnd && this.show.state.running)) this.onChange();
    else this.#go(this.position + (this.playing ? 1 : 0), this.playing);
  }

  seek(position) {
    this.#awaitsAnswer = false;
    this.#go(position, false);
  }

  /** In a run that is still going, the end moves, so the player keeps up with it. */
  toEnd() {
    this.#awaitsAnswer = Boolean(this.show.state.running);
    this.#go(this.last + 1, this.#awaitsAnswer);
  }

  toggle() {
    const again = this.atEnd && !this.show.state.running;
    this.#awaitsAnswer = false;
    this.#go(again ? 0 : this.position, !this.playing);
  }

  /** To the nearest news in this direction, 1 or -1. */
  skip(direction) {
    this.seek(this.#newsFrom(this.position, direction));
  }

  setSpeed(speed) {
    this.speed = speed;
    this.#go(this.position, this.playing);
  }

  #go(position, playing) {
    clearTimeout(this.#timer);
    clearTimeout(this.#patience);
    this.#timer = null;
    this.waiting = false;
    const arrived = position <= this.last;
    this.position = Math.min(Math.max(position, 0), this.last);
    this.playing = playing && (!this.atEnd || Boolean(this.show.state.running));
    if (this.playing && arrived && this.frame) {
      this.#timer = setTimeout(() => this.#advance(), (1000 * this.frame.seconds) / this.speed);
    } else if (this.playing) {
      this.#patience = setTimeout(() => this.#wait(), PATIENCE_MILLISECONDS);
    }
    this.onChange();
  }

  #wait() {
    this.waiting = true;
    this.onChange();
  }

  #advance() {
    // Quick hops are flicker, so with reduced motion play goes from news to news.
    const skips = reducedMotion.matches && !this.atEnd;
    this.#go(skips ? this.#newsFrom(this.position, 1) : this.position + 1, true);
  }

  #newsFrom(position, direction) {
    do position += direction;
    while (position > 0 && position < this.last && !this.show.frames[position].news);
    return position;
  }
}
