// A finished run's rivals, topics and corrections.

import { catalogEditor } from "./names.js";
import { api, attempt, draw, h, number, plural, problemOf, runAddress } from "./ui.js";

const screen = document.getElementById("screen");
const NO_TOPIC = "other aspects";
const WINNERS = { CURRENT: "reviewed product wins", OTHER: "other side wins", NONE: "neither wins", NO: "not a comparison" };
const COUNTERPARTS = new Map([["earlier", "an earlier version"], ["others", "unnamed competitors"]]);

// Names that were unticked here stay on the screen, to be ticked again.
const seen = new Map();

function correctionRow({ source, row, counterpart, preferred }) {
  const undo = attempt(() => api("DELETE", `${runAddress}/corrections?${new URLSearchParams({ source, row, counterpart })}`).then(refresh));
  return h(
    "li",
    h("span.name", h("span", h("b", `Against ${COUNTERPARTS.get(counterpart) ?? counterpart}`), `: ${WINNERS[preferred.toUpperCase()] ?? preferred}`)),
    h("span.count", `${source.split(/[/\\]/).pop()}, row ${row}`),
    h("span.tools", h("button.tool", { ariaLabel: `Undo the correction of row ${row}`, onclick: undo }, "Undo")),
  );
}

async function show() {
  const paths = ["catalog", "tallies", "corrections"];
  const [state, tallies, corrections] = await Promise.all(paths.map((path) => api("GET", `${runAddress}/${path}`)));
  const editor = catalogEditor(state, refresh);
  const [products, rivals, topicVotes] = [tallies.products, tallies.rivals, tallies.topics].map((counts) => new Map(Object.entries(counts)));
  const mostFirst = (names, counts) => names.sort((one, other) => (counts.get(other) ?? 0) - (counts.get(one) ?? 0));
  for (const name of mostFirst(Object.keys(state.catalog.products), rivals)) seen.set(name, state.catalog.products[name]);
  const rows = Array.from(seen, ([name, aliases]) => ({ name, aliases, fixed: products.has(name) }))
    .filter(({ name }) => [name, undefined].includes(editor.ownerOf(name)))
    .map((row) => {
      const votes = state.unsought.includes(row.name) ? "not yet looked for" : editor.ownerOf(row.name) ? plural(rivals.get(row.name) ?? 0, "vote") : "left out";
      return { ...row, count: row.fixed ? `${plural(products.get(row.name), "review")} of its own${rivals.has(row.name) ? `, ${votes}` : ""}` : votes };
    });
  const suggested = Object.entries(tallies.unlisted)
    .filter(([name]) => !editor.ownerOf(name) && !seen.has(name))
    .map(([name, reviews]) => ({ name, count: `compared in ${plural(reviews, "review")}` }));
  const topics = mostFirst([...new Set([...Object.keys(state.catalog.topics), ...topicVotes.keys()])], topicVotes).filter((name) => name !== NO_TOPIC);
  const search = attempt(() => api("POST", `${runAddress}/analysis`).then(() => location.assign(`${runAddress}?analysis`)));
  draw(
    screen,
    h("h1", "Rivals and topics"),
    h("p.lead", "The report follows each change at once. They are saved in this run's catalog.toml."),
    h(
      "div.panel",
      h("header", h("h2", "Products and rivals")),
      h("ul.names", [...rows.filter((row) => row.fixed), ...rows.filter((row) => !row.fixed), ...suggested].map(editor.productRow)),
      editor.adder(),
      state.unsought.length > 0 &&
        h("div.notice.offer", h("p", `The reviews have not been searched for ${state.unsought.map((name) => `“${name}”`).join(", ")}. Only those that write it so are read again.`), h("button.action.primary", { onclick: search }, "Search the reviews")),
    ),
    h(
      "div.panel",
      h("header", h("h2", "Topics")),
      topics.length ? h("ul.names", topics.map((name) => editor.topicRow(name, plural(topicVotes.get(name) ?? 0, "vote"), topics))) : h("p.empty", "No verdict states a reason, so there are no topics."),
    ),
    h(
      "div.panel",
      h("header", h("h2", "Your corrections"), corrections.length > 0 && h("small", `${number(corrections.length)} in corrections.csv, the latest first`)),
      corrections.length ? h("ul.names", corrections.toReversed().map(correctionRow)) : h("p.empty", "None yet. Every quote in the report has buttons to correct its verdict."),
    ),
  );
}

const refresh = () => show().catch((error) => draw(screen, h("h1", "This cannot be shown"), problemOf(error.message)));
refresh();
