// What teams and maintainers do in the browser: signing in, pressing buttons, and hearing the answer.
//
// What the HTML can say, besides what view.js lists:
//   <form class="draft">          what is typed in it is kept (drafts.js)
//   data-action="reply"           sends its form's fields, and its own data-fields, to that action
//   data-warning="…"              on such a button: the box before it must be ticked first
//   data-download="/path"         saves that route of the API as the file data-name
// Hidden fields and radio buttons hold JSON.

import { remember } from "./address.js";
import { fetchOnce, fetchPatiently } from "./connection.js";
import { fill, forgetTicks, keepDraft, rebase, sending } from "./drafts.js";
import { keepFresh } from "./view.js";

// Both last as long as the browser's tab, so a reload or a visit to an entry's page keeps them.
const KEY = "gec-key";
const UNANSWERED = "gec-unanswered";
export const NO_ANSWER = "The board did not answer. Press it again: nothing is ever done twice.";
const DEAD_KEY = "Your key no longer works: it has been replaced or revoked. Sign in again.";

const refreshers = new Set();
export const refreshAll = () => Promise.all([...refreshers].map((refresh) => refresh()));
export const heldKey = () => sessionStorage.getItem(KEY) ?? "";
const signed = (key = heldKey()) => (key ? { Authorization: `Bearer ${key}` } : {});
export const panelOf = (element) => element.closest("[role=tabpanel]");

export function showTab(host, path, names, onShown = () => {}) {
  async function load(query) {
    const key = heldKey();
    const answer = await fetchPatiently(`/tabs/${path}?${query}`, { headers: signed(key) });
    if (answer.status !== 401 || !key) return answer.ok && answer.text;
    if (key === heldKey()) await replaceDeadKey(panelOf(host));
    return load(query);
  }

  function finish() {
    host.querySelectorAll("form.draft").forEach(fill);
    followQueue(host.querySelector(".queue [aria-current]"));
    onShown();
  }

  refreshers.add(keepFresh(host, { names, load, onShown: finish }));
  // A new key stands above what the tab shows, or with the receipt. A message stays on the screen.
  const place = (className) => Object.assign(document.createElement("div"), { className: `gec ${className}` });
  if (path !== "visitor") host.before(place("issued"));
  if (!panelOf(host).querySelector(".said")) panelOf(host).append(place("said"));
}

let followed;
function followQueue(open) {
  if (!open || open === followed) return;
  const list = (followed = open).closest(".queue");
  list.scrollTo(0, open.offsetTop - (list.clientHeight - open.offsetHeight) / 2);
}

function holdKey(key) {
  sessionStorage.setItem(KEY, key);
  document.body.classList.toggle("holds-key", Boolean(key));
}

// Nothing that one visitor was told, or was about to confirm, is left for the next.
function changeVisitor(key) {
  holdKey(key);
  forgetTicks();
  sessionStorage.removeItem(UNANSWERED);
  for (const said of document.querySelectorAll(".said, .issued")) said.replaceChildren();
}

// Its own holder may have ended it, by a press whose answer was lost. That answer has the new key.
async function replaceDeadKey(panel) {
  const [key, unanswered] = [heldKey(), sessionStorage.getItem(UNANSWERED)];
  if (unanswered) {
    const answer = await fetchPatiently(...request(JSON.parse(unanswered)));
    if (answer.ok) tell(panel, JSON.parse(answer.text));
  }
  if (key !== heldKey()) return forgetTicks();
  changeVisitor("");
  say(panel, DEAD_KEY);
}

export async function signIn(form) {
  const [panel, key] = [panelOf(form), form.querySelector("input").value.trim()];
  if (!key) return say(panel, "Paste the key first.");
  // What is no ASCII can be neither a key nor a header.
  const answer = await fetchOnce("/tabs/visitor", { headers: signed(key.replace(/[^ -~]/g, "?")) });
  if (!answer?.ok) return say(panel, reasonIn(answer));
  form.reset();
  changeVisitor(key);
  refreshAll();
  return true;
}

function signOut() {
  sessionStorage.clear();
  remember({ entry: "", review: "", find: "", lines: "", lines_page: "", sent: "" }, { replace: true });
}

async function act(button) {
  const [panel, form, drawer] = [panelOf(button), button.form, button.closest("details")];
  const { action, fields, warning } = button.dataset;
  if (!form.reportValidity()) return;
  if (warning && !button.previousElementSibling.control.checked) return say(panel, `${warning} Tick the box to confirm.`);
  // A form's other drawers belong to other buttons.
  const controls = [...form.querySelectorAll("[name]:enabled")].filter((x) => [null, drawer].includes(x.closest("details")));
  const draft = sending(form, controls);
  const press = { action, fields: { ...draft.fields, ...JSON.parse(fields) } };
  say(panel, "");
  sessionStorage.setItem(UNANSWERED, JSON.stringify(press));
  const answer = await fetchOnce(...request(press));
  if (!answer || answer.status >= 500) return say(panel, reasonIn(answer));
  sessionStorage.removeItem(UNANSWERED);
  if (answer.ok) draft.clear();
  // Where someone else was quicker, the screen shows what they did before it says so.
  const isOvertaken = answer.status === 409;
  if (!isOvertaken) tell(panel, answer.ok ? JSON.parse(answer.text) : { text: reasonIn(answer) });
  await refreshAll();
  if (answer.ok || isOvertaken) rebase(form);
  if (isOvertaken) say(panel, reasonIn(answer));
}

function request({ action, fields }) {
  const headers = { ...signed(), "Content-Type": "application/json" };
  return [`/tabs/actions/${action}`, { method: "POST", headers, body: JSON.stringify(fields) }];
}

export function reasonIn(answer) {
  try {
    return JSON.parse(answer.text).detail ?? NO_ANSWER;
  } catch {
    return NO_ANSWER;
  }
}

// Shows an `Outcome` of tabs/outcomes.py.
export function tell(panel, { text, tone, key, key_is, signs_in, sent }) {
  say(panel, text, tone);
  if (signs_in) holdKey(key);
  if (sent) remember({ sent }, { replace: true });
  if (!key) return;
  for (const earlier of document.querySelectorAll(".issued")) earlier.replaceChildren();
  const box = fromTemplate(panel, "issued", { ".what": key_is, ".secret": key });
  box.scrollIntoView({ block: "center" });
}

export function say(panel, text, tone = "refused") {
  if (!text) return panel.querySelector(".said").replaceChildren();
  const message = fromTemplate(panel, "said", { span: text });
  message.classList.add(tone);
  message.role = tone === "refused" ? "alert" : "status";
}

function fromTemplate(panel, name, texts) {
  const made = document.querySelector(`template#${name}`).content.firstElementChild.cloneNode(true);
  for (const [selector, text] of Object.entries(texts)) made.querySelector(selector).textContent = text;
  panel.querySelector(`.${name}`).replaceChildren(made);
  return made;
}

// A link could not carry the key, so the browser makes the file.
async function download(button) {
  const response = await fetch(`/tabs${button.dataset.download}`, { headers: signed() }).catch(() => null);
  if (!response?.ok) return say(panelOf(button), reasonIn({ text: await response?.text() }));
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
}

// `navigator.clipboard` is missing on plain HTTP, which a board inside a lab may well use.
function copy(text, button) {
  const fillClipboard = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fillClipboard, { once: true });
  if (document.execCommand("copy")) button.textContent = "Copied";
}

const PRESSES = {
  "[data-action]": act,
  "[data-download]": download,
  "[data-go], .said .close": (button) => panelOf(button).querySelector(".said")?.replaceChildren(),
  ".new-key .copy": (button) => copy(button.previousElementSibling.textContent, button),
  ".signed-in .copy": (button) => copy(heldKey(), button),
  ".sign-out": () => (signOut(), location.reload()),
  "#sign-in": (button) => button.textContent.includes("Logout") && signOut(),
};
document.addEventListener("click", ({ target }) => {
  for (const [selector, handle] of Object.entries(PRESSES)) if (target.closest(selector)) handle(target.closest(selector));
});
document.addEventListener("input", ({ target }) => target.form?.matches(".draft") && keepDraft(target));
document.addEventListener("submit", ({ target }) => target.matches(".key-row") && signIn(target));
holdKey(heldKey());

// A double click on a button that changes something is one press.
const ignoreSecondClick = (event) => event.detail > 1 && event.target.closest("button.action") && event.stopImmediatePropagation();
document.addEventListener("click", ignoreSecondClick, true);
