// The Leaderboard tab. The server does the searching, sorting and escaping.

import { address, remember } from "./address.js";
import { fetchPatiently } from "./connection.js";
import { isChanged, keepFresh, usualChoice } from "./view.js";

const NAMES = ["search", "show", "states", "subset", "sort", "columns"];

export function showBoard(host) {
  let status = "";
  const onShown = () => (host.querySelector("[data-status]").innerHTML = status);

  async function load(query) {
    const [board, health] = await Promise.all([`/board?${query}`, "/board/status"].map((path) => fetchPatiently(path)));
    if ([404, 422].includes(board.status) && query) {
      // The link names a view that this board doesn't have.
      remember(Object.fromEntries(NAMES.map((name) => [name, ""])), { replace: true });
    }
    status = health.ok ? health.text : "";
    return board.ok && board.text;
  }

  adoptFirstPaint(host);
  keepFresh(host, { names: NAMES, load, choiceOf, onShown });
}

// The notice above the tabs, with the time that is left.
export function showRound(host) {
  const load = () => fetchPatiently("/board/round").then(({ ok, text }) => ok && text);
  keepFresh(host, { names: [], load });
}

function choiceOf(control) {
  if (control.name !== "columns") return usualChoice(control);
  const boxes = [...control.form.querySelectorAll("[type=checkbox]")];
  const isUsual = boxes.every((box) => box.checked === "usual" in box.dataset);
  const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
  const sortsByIt = address().get("sort")?.replace(/^-/, "") === control.value;
  return { columns: isUsual ? [] : ["name", ...ticked], ...(sortsByIt && { sort: "" }) };
}

function adoptFirstPaint(host) {
  const firstPaint = document.getElementById("first-paint");
  if (!firstPaint) return;
  const focused = document.activeElement;
  host.replaceChildren(firstPaint.querySelector(".board"));
  firstPaint.remove();
  focused.focus({ preventScroll: true });
  // The reader may have used the form while the scripts loaded.
  const controls = [...(host.querySelector("form")?.elements ?? [])];
  for (const control of controls.filter(isChanged)) remember(choiceOf(control), { replace: true });
}
