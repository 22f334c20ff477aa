// Keeps the Leaderboard tab equal to GET /board for the choices in the address. The server does the
// searching, sorting and escaping; this only swaps in the regions that changed.

import { address, remember } from "./address.js";
import { patientFetch } from "./connection.js";

const REFRESH_MS = 15000;
const TYPING_MS = 150;
const DEFAULTS = { search: "", show: "all", states: "anything", subset: "", sort: "rank" };
const NAMES = [...Object.keys(DEFAULTS), "columns"];

export function keepFresh(host) {
  const shown = new Map();
  let shownHtml, typing, isLoading;
  let newest = 0;
  let isFormStale = false;

  const query = () => new URLSearchParams([...address()].filter(([name]) => NAMES.includes(name)));

  function choose({ replace = false } = {}) {
    const form = host.querySelector("form");
    const choices = new URLSearchParams(new FormData(form));
    for (const [name, value] of Object.entries(DEFAULTS)) choices.delete(name, value);
    const boxes = [...form.querySelectorAll("[type=checkbox]")];
    if (boxes.every((box) => box.checked === "usual" in box.dataset)) choices.delete("columns");
    remember(NAMES, choices, { replace });
    return refresh();
  }

  function show(html) {
    if (html === shownHtml && !isFormStale) return;
    shownHtml = html;
    const board = new DOMParser().parseFromString(html, "text/html").querySelector(".board");
    const keepsForm = !isFormStale && host.querySelector(".board")?.dataset.layout === board.dataset.layout;
    for (const { dataset, innerHTML } of board.querySelectorAll("[data-region]")) {
      if (keepsForm && shown.get(dataset.region) !== innerHTML) {
        host.querySelector(`[data-region=${dataset.region}]`).innerHTML = innerHTML;
      }
      shown.set(dataset.region, innerHTML);
    }
    if (keepsForm) return;
    const focused = host.contains(document.activeElement) && document.activeElement.name;
    host.replaceChildren(board);
    if (focused) host.querySelector(`[name=${focused}]`)?.focus({ preventScroll: true });
    isFormStale = false;
  }

  async function refresh() {
    const request = ++newest;
    isLoading = true;
    try {
      const answers = await Promise.all([`/board?${query()}`, "/board/status"].map((path) => patientFetch(path)));
      const [html, status] = await Promise.all(answers.map((answer) => answer.text()));
      if (request !== newest) return;
      if ([404, 422].includes(answers[0].status) && query().size) {
        // The link names a view that this board doesn't have.
        remember(NAMES, {}, { replace: true });
        return await followAddress();
      }
      if (!answers.every(({ ok }) => ok)) throw new Error("The board refused.");
      show(html);
      host.querySelector("[data-status]").innerHTML = status;
      host.classList.remove("stale");
    } catch {
      host.classList.add("stale");
    } finally {
      isLoading = false;
    }
  }

  function followAddress() {
    clearTimeout(typing);
    isFormStale = true;
    return refresh();
  }

  host.addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    if (target.name !== "search") return choose();
    // One step back undoes a whole search, not a letter of it.
    typing = setTimeout(() => choose({ replace: address().has("search") && target.value }), TYPING_MS);
  });
  host.addEventListener("submit", (event) => event.preventDefault());
  host.addEventListener("click", async (event) => {
    const { sort, tab } = event.target.dataset;
    if (!sort && !tab) return;
    event.preventDefault();
    if (tab) return document.querySelector(`[data-tab-id=${tab}]`).click();
    host.querySelector("[name=sort]").value = sort;
    await choose();
    host.querySelector("[aria-sort] a")?.focus({ preventScroll: true });
  });
  addEventListener("popstate", followAddress);
  setInterval(() => document.hidden || !host.checkVisibility() || isLoading || refresh(), REFRESH_MS);
  // Also when the reader comes back from another tab.
  new IntersectionObserver(([seen]) => seen.isIntersecting && shownHtml && refresh()).observe(host);

  const firstPaint = document.getElementById("first-paint");
  if (firstPaint) {
    const focused = document.activeElement;
    host.replaceChildren(firstPaint.querySelector(".board"));
    for (const { dataset, innerHTML } of host.querySelectorAll("[data-region]")) shown.set(dataset.region, innerHTML);
    firstPaint.remove();
    focused.focus({ preventScroll: true });
  }
  // The reader may have used the form while the scripts loaded.
  if (host.querySelector("form")) choose({ replace: true });
  else refresh();
}
