// The report's filter: dates, stars, language and the file's own categories. It lives in the address's query.

import { draw, h, number } from "./ui.js";

const LANGUAGES = new Intl.DisplayNames(["en"], { type: "language" });
const MOST_VALUES = 200;

function labelOf(column, value) {
  if (column === "source") return value.split(/[/\\]/).pop();
  return column === "language" && /^[a-z]{2,3}$/.test(value) ? LANGUAGES.of(value) : value;
}

// `choices` is what the run can be filtered by, and `apply` is given each new query.
export function filterBar({ dates, stars, columns }, apply) {
  const bar = h("form", { id: "filters", ariaLabel: "Filter the reviews", onsubmit: (event) => event.preventDefault() });
  const tick = (name, value, label, reviews) => h("label", h("input", { type: "checkbox", name, value }), label, h("small", number(reviews)));
  const day = (name, label) => h("label", label, h("input", { type: "date", name, min: dates[0], max: dates[1] }));
  const menu = (label, ...content) => h("details.menu", h("summary.action", label), h("div", content));
  const ticks = (column) =>
    Object.entries(columns[column])
      .sort((one, other) => other[1] - one[1])
      .slice(0, MOST_VALUES)
      .map(([value, reviews]) => tick("where", `${column}=${value}`, labelOf(column, value), reviews));
  // The report has its own menu of products.
  const useful = Object.keys(columns).filter((column) => column !== "product" && Object.keys(columns[column]).length > 1);
  const others = useful.filter((column) => column !== "language");
  const nameOf = (column) => (column === "source" ? "File" : column[0].toUpperCase() + column.slice(1));
  const clear = h("button.tool", { type: "button", onclick: () => (apply(""), bar.querySelector("summary")?.focus()) }, "Clear");
  draw(
    bar,
    dates && menu("Dates", day("since", "From"), day("until", "Until")),
    Object.keys(stars).length > 1 && menu("Stars", Object.entries(stars).map(([value, reviews]) => tick("stars", value, `${value} ★`, reviews))),
    useful.includes("language") && menu("Language", ticks("language")),
    others.length <= 2
      ? others.map((column) => menu(nameOf(column).slice(0, 16), ticks(column)))
      : menu("More", others.map((column) => h("fieldset", h("legend", nameOf(column)), h("div", ticks(column))))),
    clear,
  );

  bar.addEventListener("change", () => {
    // While a year is being typed, it passes through 0002, 0020 and 0202.
    if (Array.from(bar.querySelectorAll("[type=date]")).some(({ value }) => value.startsWith("0"))) return;
    apply(String(new URLSearchParams(Array.from(new FormData(bar)).filter(([, value]) => value))));
  });

  function follow() {
    const query = new URLSearchParams(location.search);
    for (const input of bar.querySelectorAll("input")) {
      if (input.type === "checkbox") input.checked = query.getAll(input.name).includes(input.value);
      else if (input !== document.activeElement) input.value = query.get(input.name) ?? "";
    }
    for (const each of bar.querySelectorAll("details")) {
      each.classList.toggle("set", Array.from(each.querySelectorAll("input")).some((input) => (input.type === "date" ? input.value : input.checked)));
    }
    clear.hidden = !location.search;
  }

  follow();
  return { bar, follow };
}

// A menu closes on Escape, and when the pointer or the focus goes elsewhere.
const openMenus = () => Array.from(document.querySelectorAll(".menu[open]"));
for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => openMenus().forEach((menu) => (menu.open = menu.contains(target))));
}
document.addEventListener("keydown", ({ key }) => {
  for (const menu of key === "Escape" ? openMenus() : []) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
