// What a citation opens: the page, sheet or section of its file, with the quoted words marked.

import { Refusal, get, showProblem } from "./api.js";
import { byId, html, svg } from "./dom.js";
import { revealPane } from "./side.js";

const [BOX_MARGIN, PAGE_MARGIN] = [4, 40]; // pixels of the picture
const view = byId("cited-view");
let asking = new AbortController();

/** `findings` are ids with commas between. Nothing happens unless they rest on a file. */
export async function openCitation(show, findings) {
  const places = await get(`${show.path}/citations/${findings}`).catch(showProblem);
  if (!places?.length) return;
  const choice = byId("cited-place");
  const label = ({ name, locator }) => [name, locator].filter(Boolean).join(" · ");
  choice.replaceChildren(...places.map((place) => html("option", { value: place.findings }, label(place))));
  choice.onchange = () => load(`${show.path}/citations/${choice.value}/view`);
  byId("cited-count").textContent = places.length > 1 ? `${places.length} places` : "";
  revealPane("cited");
  choice.onchange();
}

async function load(path, number) {
  asking.abort();
  const { signal } = (asking = new AbortController());
  view.replaceChildren(html("p", { class: "remark" }, "Opening the file…"));
  let place;
  try {
    place = await get(number ? `${path}?number=${number}` : path, signal);
  } catch (error) {
    if (signal.aborted) return;
    place = { quotes: [], problem: error instanceof Refusal ? error.message : "The server does not answer." };
  }
  const content = place.png ? [picture(place)] : (place.blocks ?? []).map(block);
  view.replaceChildren(...(number ? [] : remarks(place)), ...content);
  showPaging(place, (next) => load(path, next));
  const marked = view.querySelector("mark, .quoted");
  const offset = marked ? marked.getBoundingClientRect().y - view.getBoundingClientRect().y : 0;
  view.scrollTop += offset - view.clientHeight / 3;
}

/** Where the quotes cannot be marked, they are given to look for. */
function remarks({ problem, is_marked, quotes }) {
  if (is_marked || !(problem || quotes.length)) return [];
  const why = problem ?? "These words were read here, but could not be marked:";
  return [html("p", { class: "remark" }, why), ...quotes.map((quote) => html("blockquote", { dir: "auto" }, quote))];
}

function showPaging({ number, count, locator }, turnTo) {
  byId("cited-paging").hidden = !(count > 1);
  byId("cited-number").textContent = locator === `page ${number}` ? `${locator} of ${count}` : locator;
  Object.assign(byId("cited-back"), { disabled: number <= 1, onclick: () => turnTo(number - 1) });
  Object.assign(byId("cited-on"), { disabled: number >= count, onclick: () => turnTo(number + 1) });
}

function picture({ png, size: [width, height], printed, boxes, locator }) {
  const marks = boxes.map((box) => svg("rect", { class: "quoted", ...widened(box, BOX_MARGIN) }));
  // The margins are left off, so that the print is larger; but a few words do not fill the screen.
  const shown = widened(printed, PAGE_MARGIN);
  const viewBox = `${shown.x} ${shown.y} ${Math.max(shown.width, width / 2)} ${shown.height}`;
  const image = svg("image", { href: `data:image/png;base64,${png}`, width, height });
  const about = { class: "picture", viewBox, role: "img", "aria-label": locator };
  const page = svg("svg", about, image, svg("g", {}, ...marks));
  page.onclick = ({ offsetX, offsetY }) => {
    const grown = page.classList.toggle("large") ? 1 : -0.5;
    view.scrollBy(grown * offsetX, grown * offsetY);
  };
  return page;
}

function widened([left, top, right, bottom], margin) {
  return { x: left - margin, y: top - margin, width: right - left + 2 * margin, height: bottom - top + 2 * margin };
}

function block({ is_heading, pieces, rows, ...table }) {
  if (rows) return sheet(rows, table);
  const parts = pieces?.map(([text, quoted]) => (quoted ? html("mark", {}, text) : text)) ?? ["…"];
  return html(is_heading ? "h3" : "p", { dir: "auto" }, ...parts);
}

function sheet(rows, { caption, header, is_header_quoted }) {
  const cells = (tag, texts) => texts.map((text) => html(tag, { dir: "auto" }, text));
  const line = ([number, texts, quoted]) =>
    html("tr", quoted ? { class: "quoted" } : {}, html("th", {}, `${number}`), ...cells("td", texts));
  const head = html("thead", is_header_quoted ? { class: "quoted" } : {}, ...header.map((texts) => html("tr", {}, ...cells("th", ["", ...texts]))));
  const body = html("tbody", {}, ...rows.map((row) => line(row ?? ["…", [], false])));
  return html("table", {}, caption && html("caption", { dir: "auto" }, caption), head, body);
}
