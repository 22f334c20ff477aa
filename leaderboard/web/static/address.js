// The page's address holds what the reader has chosen, so that reload, Back and a link all show it.

export const address = () => new URLSearchParams(location.search);

// Sets these names to the values that `choices` has for them, if any.
export function remember(names, choices, { replace = false } = {}) {
  const [before, after] = [address(), address()];
  for (const name of names) after.delete(name);
  for (const [name, value] of new URLSearchParams(choices)) after.append(name, value);
  before.sort();
  after.sort();
  if (`${after}` === `${before}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", after.size ? `/?${after}` : "/");
}

export function followTabs() {
  const tabs = [...document.querySelectorAll("[role=tab][data-tab-id]")];
  const wanted = () => tabs.find((tab) => tab.dataset.tabId === address().get("tab")) ?? tabs[0];
  const observer = new MutationObserver(() => {
    const shown = tabs.find((tab) => tab.ariaSelected === "true");
    if (shown !== wanted()) remember(["tab"], shown === tabs[0] ? {} : { tab: shown.dataset.tabId });
  });
  for (const tab of tabs) observer.observe(tab, { attributeFilter: ["aria-selected"] });
  addEventListener("popstate", () => wanted().click());
  wanted().click();
}
