// The second step: the product and the proposed rivals, with their evidence.

import { catalogEditor } from "./names.js";
import { api, attempt, h, number, plural, runAddress } from "./ui.js";

const QUOTES = 2;
let rejectedOpen = false;

// One row for each name of the evidence, under the listed product that now has it.
function rowsOf(evidence, ownerOf) {
  const groups = Map.groupBy(evidence, ({ name }) => ownerOf(name) ?? name);
  return Array.from(groups, ([name, found]) => {
    const sum = (key) => found.reduce((total, each) => total + each[key], 0);
    const about = sum("judged") < sum("reviews") || found.length > 1 ? "about " : "";
    const count = [`named in ${number(sum("reviews"))}, compared in ${about}`, h("b", number(sum("comparing")))];
    return { name, aliases: found[0].aliases, count, quotes: found.flatMap((each) => each.quotes).slice(0, QUOTES), first: found[0] };
  });
}

function productPanel({ products, notes }, editor, options, discover) {
  const input = h("input", { required: true, maxLength: 200, ariaLabel: "The reviewed product", placeholder: "Its name, as reviewers write it" });
  const onsubmit = attempt(async () => {
    await api("PUT", `${runAddress}/options`, { ...options, product: input.value });
    await discover();
  });
  const form = h("form.adder", { onsubmit }, input, h("button.action", "Use it and look again"));
  const named = Map.groupBy(products.filter(({ name }) => name), ({ name }) => editor.ownerOf(name) ?? name);
  const rows = Array.from(named, ([name, all]) => ({ name, fixed: true, count: plural(all.reduce((sum, each) => sum + each.reviews, 0), "review") }));
  const unnamed = products.find(({ name }) => !name);
  return h(
    "div.panel",
    h("header", h("h2", rows.length > 1 ? "Reviewed products" : "Reviewed product"), h("small", notes.join(" "))),
    rows.length > 0 && h("ul.names", rows.map(editor.productRow)),
    rows.length > 0 && unnamed && h("p.notice", `The product of ${plural(unnamed.reviews, "review")} is not known.`),
    rows.length
      ? h("details", h("summary", rows.length > 1 ? "Are they all reviews of one product?" : "Are they reviews of another product?"), form)
      : [h("p.notice", "The reviews do not show which product they are about. Name it, so that it is not taken for a rival."), form],
  );
}

export async function rivalsScreen(status, { refresh, discover, back, next }) {
  const [proposal, state] = await Promise.all([api("GET", `${runAddress}/discovery`), api("GET", `${runAddress}/catalog`)]);
  const editor = catalogEditor(state, refresh);
  const reviewed = new Set(proposal.products.map(({ name }) => name && editor.ownerOf(name)));
  const rows = rowsOf([...proposal.rivals, ...proposal.rejected], editor.ownerOf).map((row) => ({ ...row, fixed: reviewed.has(row.name) }));
  const [found, rejected] = [true, false].map((wanted) => rows.filter((row) => proposal.rivals.includes(row.first) === wanted));
  const siblings = Object.values(state.catalog.families).flat();
  const added = Object.keys(state.catalog.products)
    .filter((name) => !reviewed.has(name) && !rows.some((row) => row.name === name))
    .map((name) => ({ name, count: siblings.includes(name) ? "a model of the product" : "added by you" }));
  const basis = proposal.sampled < proposal.reviews ? `in a sample of ${number(proposal.sampled)} of ` : "in ";
  const seldom = rejected.filter((row) => !row.fixed);
  return [
    h("h1", found.length ? "Are these your rivals?" : "No rival stands out"),
    h("p.lead", found.length
      ? "Untick a name that is no rival, and merge names that mean the same one. You can still change this afterwards."
      : "No name is compared often enough. Add the rivals that you know, or go on: comparisons with earlier versions and unnamed competitors count all the same."),
    productPanel(proposal, editor, status.options, discover),
    h(
      "div.panel",
      h("header", h("h2", "Rivals"), h("small", basis + plural(proposal.reviews, "review"))),
      h("ul.names", [...found, ...added].map(editor.productRow)),
      editor.adder(),
      seldom.length > 0 &&
        h("details", { open: rejectedOpen, ontoggle: ({ target }) => (rejectedOpen = target.open) }, h("summary", `${plural(seldom.length, "more name")}, seldom compared`), h("ul.names", seldom.map(editor.productRow))),
    ),
    h("footer.next", back, next),
  ];
}
