// Draws the lanes that the server read from the compiled graph, and lights the way through them.

import { byId, html, icon, svg } from "./dom.js";
import { edgePath } from "./edges.js";

const COLOURS = 4;
const area = byId("graph");
const lit = svg("path", { class: "lit" });
const sparks = svg("path", { class: "sparks" });
const edges = new Map(); // by "source target"
const nodes = new Map();
let drawn;

/** A node's words, icon and lane colour. */
export const nodeNamed = (name) => nodes.get(name);

export function drawGraph(graph) {
  if (graph === drawn) return;
  drawn = graph;
  nodes.clear();
  edges.clear();
  const lanes = graph.lanes.map(drawLane);
  for (const [source, target] of graph.edges) {
    const colour = nodes.get(source).colour;
    edges.set(`${source} ${target}`, svg("path", { class: "edge", "data-lane": colour }));
  }
  const lines = svg("svg", { class: "edges", "aria-hidden": true }, ...edges.values(), lit, sparks);
  area.replaceChildren(...lanes, lines);
  area.style.setProperty("--rows", Math.max(...[...nodes.values()].map((node) => node.row)));
  routeEdges();
}

/** `route` is the nodes that have run, in order. The last is the active one. */
export function lightGraph(route) {
  // Parallel searches follow one another in the log, and all came by the same edge.
  const stops = route.filter((name, at) => name !== route[at - 1]);
  const hops = stops.slice(1).map((name, at) => `${stops[at]} ${name}`);
  const [visited, taken] = [new Set(stops), new Set(hops)];
  for (const [name, { element }] of nodes) {
    element.classList.toggle("visited", visited.has(name));
    element.classList.toggle("active", name === stops.at(-1));
    element.ariaCurrent = name === stops.at(-1) ? "step" : null;
  }
  for (const [hop, edge] of edges) {
    if (edge.classList.toggle("taken", taken.has(hop))) lit.before(edge); // above the paler ones
  }
  lit.dataset.edge = hops.at(-1) ?? "";
  lit.dataset.lane = nodes.get(stops.at(-1))?.colour ?? "";
  traceLitEdge();
  keepInSight();
}

/** On a small screen the graph is larger than its window. */
function keepInSight() {
  const [view, active] = [area.parentNode, area.querySelector(".active")];
  if (!active) return;
  const [frame, node] = [view, active].map((element) => element.getBoundingClientRect());
  const lane = active.closest(".lane").getBoundingClientRect();
  view.scrollLeft += lane.x + lane.width / 2 - frame.x - frame.width / 2;
  if (node.top < frame.top || node.bottom > frame.bottom) {
    view.scrollTop += node.y + node.height / 2 - frame.y - frame.height / 2;
  }
}

function drawLane({ title, role, nodes: members }, lane) {
  const colour = lane % COLOURS;
  // A lane with no entry leaves its first row free, so that all reasoners stand level.
  const anyEntry = drawn.lanes.some((other) => other.nodes[0].part === "entry");
  const firstRow = anyEntry && members[0].part !== "entry" ? 2 : 1;
  const elements = members.map((node, at) => {
    const name = node.name.split(/(?<=_)/).flatMap((part) => [part, html("wbr")]);
    const words = [html("b", {}, node.label), html("small", {}, ...name)];
    const attributes = { class: `node ${node.part}`, "data-node": node.name, title: node.name };
    const element = html("li", attributes, icon(node.icon), ...words);
    element.style.gridRow = firstRow + at;
    nodes.set(node.name, { ...node, element, lane, colour, row: firstRow + at, leads: at === 0 });
    return element;
  });
  const heading = html("hgroup", {}, html("h2", {}, title), html("p", {}, role));
  return html("div", { class: "lane", "data-lane": colour }, heading, html("ul", {}, ...elements));
}

function routeEdges() {
  const origin = area.getBoundingClientRect();
  const box = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const [left, top] = [x - origin.x, y - origin.y];
    const middle = { x: left + width / 2, y: top + height / 2 };
    return { left, top, right: left + width, bottom: top + height, ...middle };
  };
  const firstRow = box(area.querySelector(".node")).y;
  const lanes = [...area.querySelectorAll(".lane")].map((lane) => ({ ...box(lane), firstRow }));
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  for (const [hop, edge] of edges) {
    const [from, to] = hop.split(" ").map((name) => nodes.get(name));
    const ends = [from, to].map((node) => ({ ...node, ...box(node.element) }));
    edge.setAttribute("d", edgePath(...ends, lanes, rem));
  }
  traceLitEdge();
}

function traceLitEdge() {
  const path = edges.get(lit.dataset.edge)?.getAttribute("d") ?? "";
  lit.setAttribute("d", path);
  sparks.setAttribute("d", path.slice(0, path.lastIndexOf("M"))); // all but the arrowhead
}

new ResizeObserver(() => drawn && routeEdges()).observe(area);
new ResizeObserver(keepInSight).observe(area.parentNode);
