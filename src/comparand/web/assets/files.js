// The first step: how each waiting file is read, with controls to read it otherwise.

import { CONTROLS, api, attempt, h, inPageTerms, plural, problemOf, runAddress, runName } from "./ui.js";
import { dropZone, sizeOf } from "./upload.js";

const MAIN_ROLES = ["text", "title", "product", "date", "rating", "version"];
const OTHER_ROLES = ["pros", "cons", "id"];
const CHOICES = {
  delimiter: [["comma", "Comma"], ["semicolon", "Semicolon"], ["tab", "Tab"], ["pipe", "Bar |"], ["none", "None: one review a line"]],
  header: [[true, "Column names"], [false, "Already a review"]],
  day_first: [[true, "Day first: 31/12"], [false, "Month first: 12/31"]],
};
const ENCODINGS = ["utf-8", "windows-1252", "utf-16", "gb18030", "big5", "shift_jis", "windows-1251"];

let [shownFile, moreOpen] = [null, false];
const pathOf = (name) => `${runAddress}/files/${encodeURIComponent(name)}`;

function tableOf({ columns, rows, mapping, categories }) {
  const roles = new Map(Object.entries(mapping).map(([role, column]) => [column, role]));
  const order = [...MAIN_ROLES, ...OTHER_ROLES];
  const rank = (column) => (roles.has(column) ? order.indexOf(roles.get(column)) + 1 || 20 : categories.includes(column) ? 20 : 21);
  const places = columns.map((_, place) => place).sort((one, other) => rank(columns[one]) - rank(columns[other]));
  const use = (column) => CONTROLS[`${roles.get(column)}_column`] ?? (roles.has(column) || categories.includes(column) ? "Filter" : null);
  const kind = (place) => (roles.get(columns[place]) === "text" ? ".text" : use(columns[place]) || !roles.size ? "" : ".unused");
  const head = places.map((place) => h(`th${kind(place)}`, { scope: "col" }, h("small", use(columns[place]) ?? "Not used"), columns[place]));
  const body = rows.map((row) => h("tr", places.map((place) => h(`td${kind(place)}`, h("div", { dir: "auto" }, row[place])))));
  return h("div.sample", { tabIndex: 0, role: "region", ariaLabel: "The first rows" }, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

function controlsOf(file, options, save) {
  const set = (name, value) => save(name === "product" ? { ...options, product: value } : { ...options, reading: { ...options.reading, [name]: value } });
  const field = (name, control) => h(file.problem?.option === name ? "label.field.wanted" : "label.field", h("span", CONTROLS[name]), control);
  const menu = (name, automatic, choices) => {
    const listed = choices.map(([value, label], place) => new Option(label, place, false, options.reading[name] === value));
    const onchange = attempt(({ target }) => set(name, choices[target.value]?.[0] ?? null));
    return field(name, h("select", { key: name, onchange }, new Option(automatic, ""), listed));
  };
  const column = (role) => {
    const given = options.reading[`${role}_column`];
    const names = [...new Set([...file.columns, given])].filter((name) => name !== null && name !== "none");
    const found = given === null && (file.mapping[role] ? `${file.mapping[role]} (found)` : role === "text" && file.problem ? "Choose a column" : "None found");
    return menu(`${role}_column`, found || "Work it out", [...names.map((name) => [name, name]), ["none", "No column"]]);
  };
  const typed = (name, value) => {
    const input = h("input", { key: name, value: value ?? "", placeholder: "Work it out", onchange: attempt(() => set(name, input.value.trim() || null)) });
    if (name === "encoding") input.setAttribute("list", "encodings");
    return field(name, input);
  };
  const more = h(
    "div.fields",
    OTHER_ROLES.map(column),
    typed("product", options.product),
    typed("encoding", options.reading.encoding),
    typed("sheet", options.reading.sheet),
    Object.entries(CHOICES).map(([name, choices]) => menu(name, "Work it out", choices)),
    h("datalist", { id: "encodings" }, ENCODINGS.map((name) => new Option(name))),
  );
  moreOpen ||= Boolean(more.querySelector(".wanted"));
  return [
    file.columns.length > 0 && h("div.fields", MAIN_ROLES.map(column)),
    h("details", { open: moreOpen, ontoggle: ({ target }) => (moreOpen = target.open) }, h("summary", { key: "more" }, "More ways to read it"), more),
  ];
}

// `refresh` draws the screen again, and `next` is the button that leads on.
export async function filesScreen(status, { refresh, next }) {
  const { waiting, finished, options } = status;
  const title = waiting.length ? "Drop more files here" : "Drop review files here";
  const zone = dropZone({ title, compact: waiting.length > 0, runFor: () => runName, done: refresh });
  if (!waiting.length) {
    const lead = `This run has ${plural(status.sources.length || 1, "file")}. New ones are read with its rivals and topics. Reviews that it already has count once, and your corrections stay.`;
    return [h("h1", finished ? "Add the latest reviews" : "Choose the reviews"), finished && h("p.lead", lead), zone];
  }

  const files = await Promise.all(waiting.map((name) => api("GET", pathOf(name))));
  const file = files.find((each) => each.name === shownFile) ?? files.find((each) => each.problem) ?? files[0];
  // Among others, a month with only ratings is accepted. The analysis has the last word on those.
  const blocking = files.filter((each) => each.problem && !(files.length > 1 && each.format && (each.mapping.text || each.mapping.rating || !each.rows.length)));
  const blocked = blocking.length > 0 || files.every((each) => each.problem);
  const save = (changed) => api("PUT", `${runAddress}/options`, changed).then(refresh);
  const remove = attempt(() => api("DELETE", pathOf(file.name)).then(refresh));
  const tabOf = ({ name, problem }) =>
    h(problem ? "button.chip.failed" : "button.chip", { key: `file ${name}`, ariaPressed: name === file.name, onclick: () => ((shownFile = name), refresh()) }, name, problem && " ⚠");
  next.disabled = blocked;
  return [
    h("h1", "Are these the right columns?"),
    h("p.lead", files.length > 1 ? "Each file is worked out on its own. A choice that you make holds for all of them." : "This is how the file was read. Change a column if it is wrong."),
    files.length > 1 && h("p.chips", files.map(tabOf)),
    h(
      "div.panel",
      h("header", h("h2", file.name), h("small", [sizeOf(file.size), file.format].filter(Boolean).join(" · ")), h("button.tool", { ariaLabel: `Remove ${file.name}`, onclick: remove }, "Remove")),
      file.problem && problemOf(inPageTerms(file.problem.error, file.problem.option)),
      file.notes.map((note) => h("p.notice", inPageTerms(note))),
      file.rows.length > 0 && tableOf(file),
      controlsOf(file, options, save),
    ),
    zone,
    h("footer.next", blocked && h("small", `To go on, mend or remove ${(blocking[0] ?? file).name}.`), next),
  ];
}
