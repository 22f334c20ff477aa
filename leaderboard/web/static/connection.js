// Keeps the page alive through a failed request. Left alone, Gradio stops answering after one and
// reloads when the server is back, which empties every form. So it is never told.

const RETRY_MS = 2000;
const NOTICE_MS = 10000;
const GRADIO_CALL = /\/gradio_api\/(run\/|upload(\?|$))/;
// These only read, so they wait for the server. A press of a button is never sent again unasked.
const REPEATABLE = ["load", "select", "tick", "upload", "clear", "input", "change", "blur"];

const plainFetch = window.fetch.bind(window);
const notice = Object.assign(document.createElement("p"), { id: "connection", role: "status", hidden: true });
document.body.append(notice);
let outage, hiding, hasDroppedAPress;

window.fetch = (resource, options) => {
  if (!GRADIO_CALL.test(resource)) return plainFetch(resource, options);
  if (typeof options.body !== "string") return patientFetch(resource, options);
  const { fn_index } = JSON.parse(options.body);
  const { targets, outputs } = window.gradio_config.dependencies.find(({ id }) => id === fn_index);
  const repeats = targets.every(([, event]) => REPEATABLE.includes(event));
  if (!repeats && !outage) notice.hidden = true; // It may ask for this very press.
  return patientFetch(resource, options, repeats).catch(() => {
    hasDroppedAPress = true;
    if (!outage) say("back", "That did not get through. Please try again.");
    return Response.json({ data: outputs.map(() => ({ __type__: "update" })) });
  });
};

export async function patientFetch(resource, options, repeats = true) {
  for (let attempt = 1; ; attempt++) {
    const response = await plainFetch(resource, options).catch(() => null);
    // From 502 up it may be a proxy that answers.
    if (response?.status < 502) return response;
    const isUp = await answers();
    if (isUp && response) return response;
    if (!isUp) outage ??= waitUntilBack();
    if (!repeats || (isUp && attempt > 1)) throw new Error("The board can't be reached.");
    await outage;
  }
}

async function waitUntilBack() {
  hasDroppedAPress = false;
  say("offline", "The board is offline. What you have typed is kept, and this page keeps trying.");
  do await new Promise((resume) => setTimeout(resume, RETRY_MS));
  while (!(await answers()));
  outage = null;
  say("back", `The board is back.${hasDroppedAPress ? " What you pressed meanwhile did not get through, so press it again." : ""}`);
}

function answers() {
  return plainFetch("/site/icon.svg", { cache: "no-store" }).then(({ ok }) => ok, () => false);
}

function say(state, text) {
  Object.assign(notice, { className: state, textContent: text, hidden: false });
  clearTimeout(hiding);
  if (state === "back") hiding = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}
