// Quotes from the server, and the buttons that correct their verdicts.

import { cardOf } from "./report.js";
import { api, attempt, h, runAddress } from "./ui.js";

// The quotes whose votes meet `conditions`, among the reviews that pass the page's filter.
export async function findQuotes(conditions, paging = {}) {
  const found = await api("POST", `${runAddress}/quotes${location.search}`, { conditions, ...paging });
  return { ...found, items: found.items.map((item) => ({ ...item, votes: item.found.map((place) => item.quote.votes[place]) })) };
}

export const keyOf = ({ file, quote }) => `${quote.row} ${file}`;
export const counterpartOf = (vote) => vote.rival ?? vote.against;

export function answersTo(quote, vote) {
  const them = vote.rival ?? { earlier: "Earlier version", others: "Other side" }[vote.against];
  const us = vote.against === "earlier" ? "This version" : (quote.product ?? "This product");
  return [["CURRENT", `${us} wins`], ["OTHER", `${them} wins`], ["NONE", "Neither wins"], ["NO", "Not a comparison"]];
}

// What draws each card again, as one review may have a card in the page and another in the drawer.
const redraws = new WeakMap();

// With no `preferred`, the correction is undone. The page is told by a "corrected" event.
export async function correct(item, vote, preferred) {
  const { file, quote } = item;
  const place = { source: file, row: quote.row, counterpart: counterpartOf(vote) };
  if (preferred) await api("POST", `${runAddress}/corrections`, { ...place, preferred });
  else await api("DELETE", `${runAddress}/corrections?${new URLSearchParams(place)}`);
  const cards = Array.from(document.querySelectorAll(".card")).filter((card) => card.dataset.review === keyOf(item));
  if (cards.length) {
    const [now] = (await findQuotes({ source: quote.source, row: quote.row })).items;
    for (const card of cards) redraws.get(card)(now ?? { ...item, quote: { ...quote, votes: [] } });
  }
  document.dispatchEvent(new Event("corrected"));
}

// A card stays where it is when it is corrected, even if it no longer belongs there, so that it can be undone.
export function correctableCard(item, filter, folding, shown = item.votes) {
  const present = (vote) => item.quote.votes.find((each) => counterpartOf(each) === counterpartOf(vote));
  const standing = shown.map(present).filter(Boolean);
  const card = cardOf({ quote: item.quote, votes: standing }, filter, folding);
  card.classList.toggle("dismissed", !standing.length);
  card.dataset.review = keyOf(item);
  redraws.set(card, (now) => {
    const [fresh, focused] = [correctableCard(now, filter, folding, shown), card.contains(document.activeElement)];
    card.replaceWith(fresh);
    if (focused) fresh.querySelector(".answers [aria-pressed='true']").focus({ preventScroll: true });
  });

  const answer = (vote, preferred) => attempt(() => correct(item, vote, preferred));
  const rows = shown.map((vote) => {
    const [now, name] = [present(vote), counterpartOf(vote)];
    const buttons = answersTo(item.quote, vote).map(([preferred, label]) =>
      h("button", { ariaPressed: preferred === (now?.preferred ?? "NO"), onclick: answer(vote, preferred) }, label),
    );
    const undoable = !now || item.checked.includes(item.quote.votes.indexOf(now));
    const undo = undoable && h("button.tool", { onclick: answer(vote, null) }, "Undo");
    return h("div.answers", { role: "group", ariaLabel: `Correct the verdict on ${name}` }, buttons, undo);
  });
  card.append(...rows);
  return card;
}
