// What the screens of teams and maintainers do in the browser.

const KEY = "gec-key";
const DOUBLE_CLICK_MS = 1000;
const LAYOUT_MS = 150;

// The key lasts as long as the browser's tab, so a reload or a visit to an entry's page keeps it.
export const recallKey = () => sessionStorage.getItem(KEY) ?? "";
export function rememberKey(key) {
  document.body.classList.toggle("holds-key", Boolean(key));
  sessionStorage.setItem(KEY, key);
}

// Gradio would serve a returned file to anyone with its address, so the browser makes the file.
export function save(file) {
  if (!file) return "";
  const { name, text } = JSON.parse(file);
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  return "";
}

// Sends the data attributes of a pressed button to the server, as an event of its gr.HTML.
export function relay(host, trigger, watch) {
  watch("value", () => setTimeout(() => followQueue(host), LAYOUT_MS));
  host.addEventListener("click", ({ target }) => {
    const pressed = target.closest("button:is([data-entry], [data-lines])");
    if (!pressed) return;
    trigger("download" in pressed.dataset ? "download" : "click", { ...pressed.dataset });
    if (!("lines" in pressed.dataset) || "download" in pressed.dataset) return;
    host.closest("[role=tabpanel]").querySelector(".pager")?.scrollIntoView();
  });
  host.addEventListener("change", ({ target }) => {
    if ("lines" in target.dataset) trigger("click", { ...target.dataset, page: target.value || 1 });
  });
}

function followQueue(host) {
  const open = host.querySelector(".queue [aria-current]");
  const list = open?.closest(".queue");
  list?.scrollTo(0, open.offsetTop - (list.clientHeight - open.offsetHeight) / 2);
}

// Keeps what a gr.HTML says on the screen. A new key goes first, as it is shown only once.
const seenKeys = new Set([undefined]);
export function reveal(host, watch) {
  const look = () => {
    const key = host.closest("[role=tabpanel]")?.querySelector(".secret");
    if (seenKeys.has(key?.textContent)) return host.firstElementChild?.scrollIntoView({ block: "nearest" });
    seenKeys.add(key.textContent);
    key.scrollIntoView({ block: "center" });
  };
  watch("value", () => setTimeout(look, LAYOUT_MS));
}

// The server keeps an upload for an hour, and not through a restart. The form may be open longer.
let chosenFile;
for (const type of ["change", "drop"]) {
  const hold = ({ target, dataTransfer }) => {
    if (target.closest?.("#upload")) chosenFile = (dataTransfer ?? target).files[0]?.arrayBuffer();
  };
  document.addEventListener(type, hold, true);
}

export async function uploadAgain(key, upload, ...rest) {
  if (upload && chosenFile) {
    const body = new FormData();
    body.append("files", new Blob([await chosenFile]));
    // Not `fetch`, which would wait for a server that is down and then submit unasked.
    const request = new XMLHttpRequest();
    request.open("POST", "/gradio_api/upload");
    request.send(body);
    await new Promise((resolve) => (request.onloadend = resolve));
  }
  return [key, upload, ...rest];
}

// `navigator.clipboard` is missing on plain HTTP, which a board inside a lab may well use.
function copy(text, button) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (document.execCommand("copy")) button.textContent = "Copied";
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".new-key .copy")) copy(target.closest(".new-key").querySelector(".secret").textContent, target);
  if (target.matches(".signed-in .copy")) copy(recallKey(), target);
  if (target.matches(".sign-out")) {
    sessionStorage.removeItem(KEY);
    location.reload();
  }
});

// Two quick presses of a button that changes something, with nothing typed between, are one.
let lastPress = {};
document.addEventListener("input", () => (lastPress = {}), true);
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button.action");
    const isRepeat = button && button === lastPress.button && event.timeStamp - lastPress.at < DOUBLE_CLICK_MS;
    if (isRepeat) event.stopImmediatePropagation();
    else lastPress = { button, at: event.timeStamp };
  },
  true,
);
