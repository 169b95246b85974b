// The playback buttons and the timeline, with a tick for each step in its lane's colour.

import { byId, icon, svg } from "./dom.js";
import { nodeNamed } from "./graph.js";

const timeline = byId("timeline");
const speed = byId("speed");
let ticked;

export function wireTransport(player) {
  byId("first").onclick = () => player.seek(0);
  byId("previous").onclick = () => player.seek(player.position - 1);
  byId("play").onclick = () => player.toggle();
  byId("next").onclick = () => player.seek(player.position + 1);
  byId("last").onclick = () => player.toEnd();
  timeline.oninput = () => player.seek(timeline.valueAsNumber);
  speed.onchange = () => player.setSpeed(Number(speed.value));
}

export function changeSpeed(notches) {
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + notches, 0), speed.length - 1);
  speed.onchange();
}

export function showTransport({ show, frame, position, last, playing, speed: chosen }) {
  speed.value = chosen;
  const label = playing ? "Pause" : "Play";
  if (byId("play").ariaLabel !== label) {
    byId("play").ariaLabel = label;
    byId("play").replaceChildren(icon(label.toLowerCase()));
  }
  const count = frame ? `Step ${position + 1} of ${last + 1}` : "";
  byId("count").textContent = count + (show.state.running ? " so far" : "");
  byId("log").textContent = frame?.node ? `${frame.node}: ${frame.line}` : "";
  timeline.max = Math.max(last, 0);
  timeline.value = position;
  timeline.ariaValueText = count;
  timeline.style.setProperty("--played", `calc(.5rem + (100% - 1rem) * ${position / (last || 1)})`);
  if (show.frames !== ticked) drawTicks((ticked = show.frames));
}

function drawTicks(frames) {
  const paths = new Map();
  frames.forEach(({ node, news }, at) => {
    const kind = `${news ? "news" : "routine"} ${nodeNamed(node)?.colour ?? ""}`;
    paths.set(kind, (paths.get(kind) ?? "") + (news ? `M${at} 1v8` : `M${at} 4v2`));
  });
  const ticks = [...paths].map(([kind, d]) => {
    const [weight, lane] = kind.split(" ");
    return svg("path", { d, class: weight, "data-lane": lane });
  });
  const length = Math.max(frames.length - 1, 1);
  byId("ticks").setAttribute("viewBox", `0 0 ${length} 10`);
  byId("ticks").replaceChildren(svg("path", { class: "rail", d: `M0 5H${length}` }), ...ticks);
}
