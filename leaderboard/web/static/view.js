// Keeps a tab equal to what the server renders for the choices in the address. An answer counts only
// while the address still asks for it, so a slow one never takes the reader back.
//
// What the HTML can say:
//   <form role="search">     its controls write their values to the address
//   data-go="a=1&b="         pressing this does the same
//   data-also="a="           on such a control: what else a change of it sets
//   data-tab="about"         on a link: it leads to that tab, with the choices in its href
//   data-chosen="a=1"        what the server chose where the address was silent
//   data-pending             something is about to change, so ask again soon
//   data-still               it is not worth asking again while the reader looks at it

import { address, openTab, remember } from "./address.js";
import { patch } from "./patch.js";

const REFRESH_MS = 15000;
const PENDING_MS = 2500;
const TYPING_MS = 150;

const choicesIn = (query) => Object.fromEntries(new URLSearchParams(query));

// `load(query)` gives the HTML, or nothing if there is none to show.
export function keepFresh(host, { names, load, choiceOf = usualChoice, onShown = () => {} }) {
  const query = () => `${new URLSearchParams([...address()].filter(([name]) => names.includes(name)))}`;
  let newest = 0;
  let timer, shown;

  function refreshIn(ms) {
    clearTimeout(timer);
    timer = setTimeout(refresh, ms);
  }

  async function refresh() {
    clearTimeout(timer);
    if (document.hidden || !host.checkVisibility()) return;
    const [request, asked] = [++newest, query()];
    host.ariaBusy = asked !== (shown ?? asked);
    const html = await load(asked);
    if (request !== newest) return;
    if (asked !== query()) return refreshIn(TYPING_MS);
    host.ariaBusy = false;
    host.classList.toggle("stale", !html);
    if (html) show(html);
    if (host.querySelector("[data-pending]")) refreshIn(PENDING_MS);
    else if (!html || !host.querySelector("[data-still]")) refreshIn(REFRESH_MS);
  }

  function show(html) {
    patch(host, html);
    const chosen = host.querySelector("[data-chosen]")?.dataset.chosen;
    if (chosen && host.checkVisibility()) remember(choicesIn(chosen), { replace: true });
    shown = query();
    for (const form of host.querySelectorAll("form[role=search]")) {
      if ([...form.elements].some(isChanged)) form.reset();
    }
    onShown();
  }

  function choose({ target, type }) {
    const isTyped = target.type === "search";
    if (target.form?.role !== "search" || type !== (isTyped ? "input" : "change")) return;
    // One step back undoes a whole search, not a letter of it.
    remember(choiceOf(target), { replace: isTyped && target.value && address().has(target.name) });
    refreshIn(TYPING_MS); // An arrow key that runs down a list changes it at each option.
  }

  host.addEventListener("input", choose);
  host.addEventListener("change", choose);
  host.addEventListener("submit", (event) => event.preventDefault());
  host.addEventListener("click", (event) => {
    const pressed = event.target.closest("[data-go], [data-tab]");
    if (!pressed || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (pressed.dataset.tab) return openTab(choicesIn(pressed.search));
    remember(choicesIn(pressed.dataset.go));
    if (pressed.matches(".to-lines")) host.querySelector(".pager")?.scrollIntoView();
    refresh();
  });
  addEventListener("popstate", refresh);
  document.addEventListener("visibilitychange", refresh);
  // A hidden tab has no width, so this also sees the reader come back to it.
  let wasVisible = false;
  new ResizeObserver(() => {
    if (wasVisible !== (wasVisible = host.checkVisibility())) refresh();
  }).observe(host);
  return refresh;
}

// Whether a control holds something else than the server sent.
export function isChanged(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  if (control.options) return control.selectedIndex !== (control.querySelector("[selected]")?.index ?? 0);
  return control.matches("input") && control.value !== control.defaultValue;
}

// A list's first option is what the server assumes anyway.
export function usualChoice({ name, value, selectedIndex, dataset }) {
  return { ...choicesIn(dataset.also), [name]: selectedIndex === 0 ? "" : value };
}
