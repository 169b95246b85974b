// Steering a thread: follow-ups, edits, the plan's review, stop and resume.

import { action, post } from "./api.js";
import { byId, html } from "./dom.js";

const message = byId("chat-message");
// By thread: "/reject F1" means another finding in each.
const drafts = new Map();
let draftsPath = "";

export function wireChat(player, { commands, review }) {
  const send = (verb, body) => tell(player, verb, body);
  const reply = (words) => send("resume", { reply: words, plan: player.show.state.review.plan });
  byId("stop").onclick = action(() => send("stop"));
  byId("resume").onclick = action(() => send("resume"));
  byId("approve").onclick = action(() => reply("yes"));
  byId("cancel").onclick = action(() => reply("cancel"));
  byId("chat").onsubmit = action(async () => {
    const [path, words] = [draftsPath, message.value];
    if (player.show.state.review) await reply(words);
    else await send("ask", { message: words, review: byId("chat-review").checked });
    drafts.delete(path);
    if (path === draftsPath) message.value = message.value.replace(words, "");
  });
  byId("chat-review").checked = review;
  byId("notebook").addEventListener("click", ({ target }) => {
    if (target.dataset.command) draft(target.dataset.command, target.closest(".card").dataset.id);
  });
  byId("cited-reject").onclick = () => draft("/reject", byId("cited-place").value.replaceAll(",", " "));
  for (const [command, usage] of Object.entries(commands)) {
    byId("commands").append(html("option", { value: `${command} ` }, usage));
  }
  document.onvisibilitychange = () => !document.hidden && catchUp(player);
}

export function showChat({ show, atEnd }) {
  const { running, resumable, review } = show.state;
  const idle = show.isThread && !running;
  swapDraft(show.path);
  byId("stop").hidden = !(show.isThread && running);
  byId("resume").hidden = !(idle && resumable && !review);
  byId("chat").hidden = !show.isThread;
  byId("notebook").classList.toggle("steerable", idle && atEnd);
  byId("cited-reject").hidden = !(idle && atEnd);
  byId("chat-review").parentNode.hidden = Boolean(review);
  message.placeholder = review ? "Say what to change in the plan" : "Ask a follow-up, or / to edit";
  byId("review").hidden = !(idle && review && atEnd);
  if (byId("review").hidden) return;
  byId("review-message").textContent = review.message;
  byId("review-plan").replaceChildren(...review.plan.map((line) => html("li", { dir: "auto" }, line)));
  byId("review-assumption").textContent = review.assumption && `Assuming: ${review.assumption}`;
}

async function tell(player, verb, body) {
  const { show } = player;
  try {
    await post(`${show.path}/${verb}`, body);
  } catch (error) {
    catchUp(player);
    throw error;
  }
  if (show !== player.show) return;
  Object.assign(show.state, { running: true, review: null });
  player.toEnd();
  show.follow(() => player.refresh());
}

/** Another tab or a terminal may have moved the thread on. */
function catchUp(player) {
  const { show } = player;
  if (!show.isThread || show.state.running) return;
  let stayAtEnd = player.atEnd;
  show.follow(() => {
    if (stayAtEnd) player.toEnd();
    else player.refresh();
    stayAtEnd = false;
  });
}

function swapDraft(path) {
  if (path === draftsPath) return;
  drafts.set(draftsPath, message.value);
  message.value = drafts.get(path) ?? "";
  draftsPath = path;
}

/** An edit cannot be undone, so a button only drafts it. A merge collects its findings. */
function draft(command, id) {
  const collecting = command === "/merge" && message.value.startsWith("/merge ");
  message.value = `${collecting ? message.value.trimEnd() : command} ${id} `;
  message.focus();
}
