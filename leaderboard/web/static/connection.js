// Requests that tell the reader of an outage. One that only reads waits until it is over.

const RETRY_MS = 2000;
const NOTICE_MS = 10000;

const notice = Object.assign(document.createElement("p"), { id: "connection", role: "status", hidden: true });
document.body.append(notice);
let outage, hiding;

// Gives null if the board did not answer.
export async function fetchOnce(path, options) {
  const answer = await fetch(path, options).then(withText).catch(() => null);
  // From 502 up it may be a proxy that answers.
  if (answer?.status < 502 || (await isUp())) return answer;
  outage ??= waitUntilBack();
  return null;
}

export async function fetchPatiently(path, options) {
  let answer;
  while (!(answer = await fetchOnce(path, options))) await (outage ?? pause());
  return answer;
}

const withText = async (response) => ({ ok: response.ok, status: response.status, text: await response.text() });
const isUp = () => fetch("/site/icon.svg", { cache: "no-store" }).then(({ ok }) => ok, () => false);
const pause = () => new Promise((resume) => setTimeout(resume, RETRY_MS));

async function waitUntilBack() {
  clearTimeout(hiding);
  say("offline", "The board is offline. What you have typed is kept, and this page keeps trying.");
  do await pause();
  while (!(await isUp()));
  outage = null;
  say("back", "The board is back.");
  hiding = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}

function say(className, textContent) {
  Object.assign(notice, { className, textContent, hidden: false });
}
