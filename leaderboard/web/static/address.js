// The page's address holds what the reader has chosen, so that reload, Back and a link all show it.

// Several tabs page through lines, so a page number must not pass from one to the next.
const NOT_ACROSS_TABS = { lines: "", lines_page: "" };

export const address = () => new URLSearchParams(location.search);

// Gives each name its value, or its list of values. An empty value takes the name out.
export function remember(choices, { replace = false } = {}) {
  const [before, after] = [address(), address()];
  for (const [name, values] of Object.entries(choices)) {
    after.delete(name);
    for (const value of [values].flat()) if (value) after.append(name, value);
  }
  before.sort();
  after.sort();
  if (`${after}` === `${before}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", after.size ? `/?${after}` : "/");
}

const tabs = () => [...document.querySelectorAll("[role=tab][data-tab-id]")];
const wanted = () => tabs().find((tab) => tab.dataset.tabId === address().get("tab")) ?? tabs()[0];

export function openTab(choices) {
  remember({ ...NOT_ACROSS_TABS, ...choices });
  wanted().click();
}

export function followTabs() {
  const shown = () => tabs().find((tab) => tab.ariaSelected === "true");
  const follow = () => shown() !== wanted() && remember({ ...NOT_ACROSS_TABS, tab: shown() === tabs()[0] ? "" : shown().dataset.tabId });
  if (shown() !== tabs()[0]) follow(); // The reader was quicker than this script.
  const observer = new MutationObserver(follow);
  for (const tab of tabs()) observer.observe(tab, { attributeFilter: ["aria-selected"] });
  addEventListener("popstate", () => wanted().click());
  wanted().click();
}
