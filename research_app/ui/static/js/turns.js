// The conversation: a button for each question, which goes to where its research ended.

import { byId, html } from "./dom.js";

const strip = byId("turns");
let listed;
let turns = [];

export function showTurns(player) {
  const { frames } = player.show;
  if (frames !== listed) list(player, (listed = frames));
  const current = turns.findLast(({ start }) => start <= player.position);
  for (const turn of turns) {
    const arrives = turn === current && !turn.button.ariaCurrent;
    turn.button.ariaCurrent = turn === current ? "true" : null;
    if (arrives) keepInSight();
  }
}

function keepInSight() {
  const current = strip.querySelector("[aria-current]");
  if (current) strip.scrollLeft = current.offsetLeft - strip.offsetLeft;
}

function list(player, frames) {
  const starts = [...frames.keys()].filter((at) => frames[at].question);
  // The buttons last while a run adds frames, or a click could fall between two sets of them.
  const same = (turn, at) => turn.start === starts[at] && turn.question === frames[turn.start].question;
  if (starts.length === turns.length && turns.every(same)) return;
  turns = starts.map((start, at) => {
    const { question } = frames[start];
    const parts = [html("b", {}, `${at + 1}`), html("span", { dir: "auto" }, question)];
    const button = html("button", { title: question }, ...parts);
    button.onclick = () => goToEnd(player, start, starts[at + 1]);
    return { start, question, button };
  });
  strip.replaceChildren(...turns.map(({ button }) => button));
  strip.hidden = turns.length < 2;
}

function goToEnd(player, start, next) {
  if (next === undefined) return player.toEnd();
  const answered = player.show.frames.slice(start, next).findLastIndex(({ report }) => report);
  player.seek(answered < 0 ? next - 1 : start + answered);
}

new ResizeObserver(keepInSight).observe(strip);
