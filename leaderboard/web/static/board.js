// Keeps the Leaderboard tab equal to GET /board for the reader's choices. The server does the
// searching, sorting and escaping; this only swaps in the regions that changed.

const REFRESH_MS = 15000;
const TYPING_MS = 150;

export function keepFresh(host) {
  const shown = new Map();
  let newest = 0;
  let typing;

  function query() {
    const form = host.querySelector("form");
    if (!form) return "";
    const choices = new URLSearchParams(new FormData(form));
    // Columns that the reader has not touched follow the board's defaults.
    const boxes = [...form.querySelectorAll("[type=checkbox]")];
    if (!form.dataset.columnsChosen && boxes.every((box) => box.checked === box.defaultChecked)) {
      choices.delete("columns");
    } else {
      form.dataset.columnsChosen = "yes";
    }
    return choices;
  }

  function show(html) {
    const board = new DOMParser().parseFromString(html, "text/html").querySelector(".board");
    const isSameLayout = host.querySelector(".board")?.dataset.layout === board.dataset.layout;
    for (const { dataset, innerHTML } of board.querySelectorAll("[data-region]")) {
      if (isSameLayout && shown.get(dataset.region) !== innerHTML) {
        host.querySelector(`[data-region=${dataset.region}]`).innerHTML = innerHTML;
      }
      shown.set(dataset.region, innerHTML);
    }
    if (!isSameLayout) host.replaceChildren(board);
  }

  async function refresh() {
    const request = ++newest;
    try {
      const response = await fetch(`/board?${query()}`);
      if (!response.ok) throw new Error(response.statusText);
      const html = await response.text();
      if (request === newest) show(html);
      host.classList.remove("unreachable");
    } catch {
      host.classList.add("unreachable");
    }
  }

  host.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(refresh, TYPING_MS);
  });
  host.addEventListener("submit", (event) => event.preventDefault());
  host.addEventListener("click", async (event) => {
    const sort = event.target.dataset.sort;
    if (!sort) return;
    event.preventDefault();
    host.querySelector("[name=sort]").value = sort;
    await refresh();
    host.querySelector("[aria-sort] a")?.focus({ preventScroll: true });
  });
  setInterval(() => document.hidden || !host.checkVisibility() || refresh(), REFRESH_MS);
  // Also when the reader comes back from another tab.
  new IntersectionObserver(([seen]) => seen.isIntersecting && shown.size && refresh()).observe(host);

  const firstPaint = document.getElementById("first-paint");
  if (firstPaint) {
    const focused = document.activeElement;
    host.replaceChildren(firstPaint.querySelector(".board"));
    firstPaint.remove();
    focused.focus({ preventScroll: true });
  }
  refresh();
}
