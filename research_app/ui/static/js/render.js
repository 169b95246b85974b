// Shows the player's position in every part of the page.

import { showAnswer } from "./answer.js";
import { showCaption, showSpend } from "./caption.js";
import { showChat } from "./chat.js";
import { byId } from "./dom.js";
import { drawGraph, lightGraph, nodeNamed } from "./graph.js";
import { showNotebook } from "./notebook.js";
import { showSide } from "./side.js";
import { showSources } from "./sources.js";
import { showTransport } from "./transport.js";
import { showTurns } from "./turns.js";

const WELCOME = {
  icon: "question",
  lead: "Research graph",
  text: "Ask a question, and watch the agents find the answer.",
  detail: "Every fact comes with the words of its source.",
};

export function render(player, graphs) {
  const { show, position, playing } = player;
  const past = show.frames.slice(0, position + 1);
  const busy = player.waiting && show.state.busy;
  // Nobody can read a caption that flashes by, so the last news stays up through routine steps.
  const captioned = playing ? past.findLastIndex((frame) => frame.news) : position;
  document.body.dataset.graph = show.state.graph;
  document.body.classList.toggle("paused", !playing);
  drawGraph(graphs[show.state.graph]);
  lightGraph([...past.map((frame) => frame.node), ...(busy ? [busy] : [])]);
  showCaption((busy && busyCaption(busy, show.state.notice)) || past[captioned] || WELCOME);
  showSpend(show.latest("spent", position));
  byId("recorded").hidden = !show.path.startsWith("demos/");
  showQuestion(show.latest("question", position) ?? show.state.question);
  showTurns(player);
  showChat(player);
  showNotebook(show.frames, position, captioned, player.atEnd ? show.state.arriving : {});
  showSide(player);
  showSources(player);
  showAnswer(player);
  showTransport(player);
}

function busyCaption(node, notice) {
  const text = nodeNamed(node)?.busy;
  return text && { node, lead: "Right now", text, detail: notice, busy: true };
}

function showQuestion(question) {
  const heading = byId("question");
  if (heading.title === question) return;
  heading.title = question;
  heading.textContent = document.title = question || "Research graph";
  fitQuestion();
}

function fitQuestion() {
  const heading = byId("question");
  heading.classList.remove("long");
  heading.classList.toggle("long", heading.scrollHeight > heading.clientHeight * 1.2);
}

addEventListener("resize", fitQuestion);
