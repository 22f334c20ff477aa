// The Submit tab's form is Gradio's. These are the `js` of its events.

import { fetchOnce, fetchPatiently } from "./connection.js";
import { NO_ANSWER, heldKey, panelOf, reasonIn, refreshAll, say, showTab, signIn, tell } from "./forms.js";

const plainFetch = window.fetch;
const panel = () => panelOf(document.getElementById("upload"));
const team = () => panel().querySelector("[data-team]")?.dataset.team ?? "";

// After one failed request Gradio stops answering, and reloads when the server is back, which empties
// the form. So it is never told. A check waits for the server; a submission is never sent unasked.
window.fetch = async (resource, options) => {
  if (options?.isOurs || !/\/gradio_api\/(run\/|upload(\?|$))/.test(resource)) return plainFetch(resource, options);
  const index = typeof options.body === "string" && JSON.parse(options.body).fn_index;
  const event = window.gradio_config.dependencies.find(({ id }) => id === index);
  const send = event?.api_name === "submit_send" ? fetchOnce : fetchPatiently;
  const answer = await send(resource, { ...options, isOurs: true });
  if (answer?.ok) return Response.json(JSON.parse(answer.text));
  if (!event) return new Response(answer.text.startsWith("{") ? reasonIn(answer) : answer.text, { status: answer.status });
  return Response.json({ data: event.outputs.map(() => ({ __type__: "update" })) });
};

export function followVisitor(host, trigger) {
  let shown = "";
  showTab(host, "visitor", [], () => shown !== (shown = team()) && trigger("change"));
}

export const teamField = () => ({ __type__: "update", value: team(), interactive: !team() });

export function beforeCheck(_key, ...rest) {
  say(panel(), "");
  return [heldKey(), ...rest];
}

// The server keeps an upload for an hour, and not through a restart. The form may be open longer.
let chosenFile;
for (const type of ["change", "drop"]) {
  const hold = ({ target, dataTransfer }) => {
    if (target.closest?.("#upload")) chosenFile = (dataTransfer ?? target).files[0]?.arrayBuffer();
  };
  document.addEventListener(type, hold, true);
}

export async function beforeSend(_key, upload, ...rest) {
  say(panel(), "");
  // A key that was pasted counts, though Sign in was not pressed. A wrong one is sent on to be refused.
  const pasted = panel().querySelector(".key-row input")?.value.trim();
  if (pasted) await signIn(panel().querySelector(".key-row"));
  if (upload && chosenFile) {
    const body = new FormData();
    body.append("files", new Blob([await chosenFile]));
    const answer = await fetchOnce("/gradio_api/upload", { method: "POST", body, isOurs: true });
    if (answer?.ok) upload = { ...upload, path: JSON.parse(answer.text)[0] };
  }
  return [pasted || heldKey(), upload, ...rest];
}

export async function afterSend(json) {
  const outcome = json ? JSON.parse(json) : { text: NO_ANSWER };
  tell(panel(), outcome);
  if (outcome.sent) {
    await refreshAll();
    // A new key stands just above the receipt, and the message below it.
    panel().querySelector(".receipt")?.scrollIntoView({ block: "center" });
  }
  return "";
}
