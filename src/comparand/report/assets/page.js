// What is on screen, kept in the address: "#product=Tunely&section=topics&quotes&rival=Bopbox&search=ads".

const FILTER_KEYS = [...Object.keys(CONDITIONS), "of", "preferred", "count", "search"];
// A quote in the page itself should be long enough to say something, and short enough to take in at a glance.
const SHORTEST_VOICE = 50;

// `filter` is null while the drawer is closed.
const state = { view: 0, section: null, filter: null };
const articleOf = (view) => document.querySelectorAll("article")[view];

function go(changes, { replace = false } = {}) {
  Object.assign(state, changes);
  show();
  const parts = [data.views[state.view].address, state.section && `section=${state.section}`];
  if (state.filter) parts.push("quotes", String(new URLSearchParams(state.filter)));
  const address = new URL(`#${parts.filter(Boolean).join("&")}`, location.href);
  if (address.hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", address);
}

function followAddress() {
  const given = parseFilter(location.hash.slice(1));
  const named = (view) => ["product", "file", "all"].every((key) => parseFilter(view.address)[key] === given[key]);
  const conditions = FILTER_KEYS.filter((key) => key in given).map((key) => [key, given[key]]);
  const before = state.section;
  state.view = Math.max(data.views.findIndex(named), 0);
  state.section = given.section ?? null;
  state.filter = "quotes" in given ? Object.fromEntries(conditions) : null;
  show();
  if (state.section !== before) scrollToSection();
}

function scrollToSection() {
  const sections = Array.from(document.querySelectorAll("article:not([hidden]) [data-section], main > [data-section]"));
  sections.find((section) => section.dataset.section === state.section)?.scrollIntoView();
}

function show() {
  const [view, article] = [data.views[state.view], articleOf(state.view)];
  for (const other of document.querySelectorAll("article")) other.hidden = other !== article;
  if (byId("picker")) byId("picker").value = state.view;
  document.title = `${article.dataset.name}: who we are compared with`;
  if (!article.classList.contains("ready")) prepare(article, view);
  if (state.filter) showQuotes(state.filter, view);
  else drawer.close();
}

function prepare(article, view) {
  article.classList.add("ready");
  article.querySelectorAll("figure.plot").forEach(addPictureTools);
  // Where a chart over time must scroll, its latest periods matter most.
  for (const chart of article.querySelectorAll(".time")) chart.parentElement.scrollLeft = chart.offsetWidth;
  const used = new Set();
  for (const voices of article.querySelectorAll(".voices")) {
    const here = new Set();
    for (const filter of voices.dataset.voices.split(" ").map(parseFilter)) {
      const matches = matching(filter, view);
      const typical = withRecurringReason(matches, filter.topic);
      const flaws = ({ quote, votes }) =>
        8 * used.has(quote) + 4 * !isBrief(quote) + 2 * !typical.has(quote) + !votes.some(hasOneTopic);
      const candidates = matches.filter(({ quote }) => !here.has(quote));
      const [best] = candidates.sort((one, other) => flaws(one) - flaws(other));
      if (!best) continue;
      for (const quotes of [used, here]) quotes.add(best.quote);
      voices.append(cardOf(best, filter, IN_PAGE));
    }
  }
}

// The quotes that give a reason in the same words as another. Those are seldom the judge's mistakes.
function withRecurringReason(matches, topic) {
  const givers = new Map();
  for (const { quote, votes } of matches) {
    for (const [passage, start, end] of votes.flatMap((vote) => reasonMarks(vote, topic))) {
      const words = Array.from(quote.passages[passage].text).slice(start, end).join("").toLowerCase();
      givers.set(words, (givers.get(words) ?? new Set()).add(quote));
    }
  }
  return new Set(Array.from(givers.values()).flatMap((quotes) => (quotes.size > 1 ? [...quotes] : [])));
}

function hasOneTopic(vote) {
  return Object.keys(vote.topics).length === 1;
}

function isBrief(quote) {
  const length = quote.passages.reduce((sum, passage) => sum + passage.text.length, 0);
  return SHORTEST_VOICE <= length && length <= IN_PAGE.longest;
}

document.addEventListener("click", (event) => {
  const [figure, link] = [event.target.closest("[data-q]"), event.target.closest("a[href^='#']")];
  if (figure) go({ filter: parseFilter(figure.dataset.q) });
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go({ section: parseFilter(link.hash.slice(1)).section });
    scrollToSection();
  }
});
byId("picker")?.addEventListener("change", ({ target }) => go({ view: Number(target.value), section: null }));
addEventListener("popstate", followAddress);
followAddress();
