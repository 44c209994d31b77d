"use strict";
// The page is whole without this script, which adds the filters.
// A control named N keeps the [data-item] elements that have its value among the words of data-N.
// A [data-group] hides with its last item. A link with data-sets="N=V&…" sets the controls.
(() => {
  const form = document.getElementById("filters");
  if (!form) return;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const items = all("[data-item]");
  const texts = new Map(items.map((item) => [item, item.textContent.toLowerCase()]));
  const expand = document.getElementById("expand");

  function apply() {
    const chosen = new FormData(form);
    const words = chosen.get("text").toLowerCase().split(/\s+/).filter(Boolean);
    const facets = [...new Set(chosen.keys())].filter((name) => name !== "text" && chosen.get(name));
    const filtering = words.length + facets.length > 0;
    for (const item of items) {
      const has = (name) => (item.dataset[name] ?? "").split(" ").some((value) => chosen.getAll(name).includes(value));
      item.hidden = !facets.every(has) || !words.every((word) => texts.get(item).includes(word));
    }
    for (const group of all("[data-group]")) {
      group.hidden = filtering && !group.querySelector("[data-item]:not([hidden])");
      if (filtering && group.matches("details")) group.open = true;
    }
    const shown = items.filter((item) => !item.hidden).length;
    document.getElementById("shown").value = !filtering ? "" : shown ? `${shown} of ${items.length} shown` : "Nothing matches";
  }

  function set(values) {
    for (const control of all("[name]", form)) {
      if (control.type === "checkbox") control.checked = values.getAll(control.name).includes(control.value);
      else control.value = values.get(control.name) ?? "";
    }
    apply();
  }

  // reveal makes sure that a link never leads to something that is filtered out or folded.
  function reveal(hash) {
    const target = document.getElementById(decodeURIComponent(hash.slice(1)));
    if (target?.closest("[hidden]")) set(new URLSearchParams());
    if (target?.matches("details")) target.open = true;
  }

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => set(new URLSearchParams()));
  expand.addEventListener("click", () => {
    const open = expand.textContent === "Expand all";
    for (const details of all("details[data-item], details[data-group]")) details.open = open;
    expand.textContent = open ? "Collapse all" : "Expand all";
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (link?.dataset.sets) set(new URLSearchParams(link.dataset.sets));
    if (link) reveal(link.hash);
  });
  form.hidden = false;
  apply();
  reveal(location.hash);
})();
