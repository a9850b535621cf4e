// Which votes a figure counts. The conditions here mirror the breakdowns of summary/views.py.

const data = JSON.parse(document.getElementById("data").textContent);

// "rival=Bopbox&preferred=OTHER" to {rival: "Bopbox", preferred: "OTHER"}.
const parseFilter = (text) => Object.fromEntries(new URLSearchParams(text));

const statesReason = (vote) => Object.keys(vote.topics).length > 0;
const winnerOf = (vote, filter) => ("topic" in filter ? vote.topics[filter.topic] : vote.preferred);

const CONDITIONS = {
  rival: (name, vote) => vote.rival === name,
  against: (kind, vote, quote, view) => {
    if (kind === "competitors") return vote.against !== "earlier";
    if (kind === "rest") return vote.against === "rival" && !view.rivals.includes(vote.rival);
    return vote.against === kind;
  },
  topic: (topic, vote) => Object.hasOwn(vote.topics, topic),
  reason: (kind, vote) => statesReason(vote) === (kind === "stated"),
  context: (topic, vote, quote) => !statesReason(vote) && Object.hasOwn(quote.context, topic),
  switch: (way, vote) => vote.switch === way,
  added: (_, vote, quote) => data.added?.sources.includes(quote.source) || data.added?.names.includes(vote.rival),
  source: (source, vote, quote) => (quote.source ?? "") === source,
  version: (version, vote, quote) => quote.version === version,
  stars: (list, vote, quote) => list.split(",").includes(String(quote.stars)),
  dates: (range, vote, quote) => {
    const [first, last] = range.split(",");
    return quote.date !== null && first <= quote.date && quote.date <= last;
  },
};

// A filter with `of` looks at that product's reviews instead of the view's.
function inScope(quote, filter, view) {
  if ("of" in filter) return quote.product === filter.of;
  return view.pooled || (quote.product === view.product && (view.source === null || quote.source === view.source));
}

// The reviews that a filter finds, each with its matching votes, the surest first.
function matching(filter, view) {
  const conditions = Object.keys(CONDITIONS).filter((key) => key in filter);
  const passes = (vote, quote) =>
    conditions.every((key) => CONDITIONS[key](filter[key], vote, quote, view)) &&
    (!("preferred" in filter) || winnerOf(vote, filter) === filter.preferred);
  const sureness = (match) => Math.max(...match.votes.map((vote) => vote.confidence));
  const terms = searchTerms(filter.search);
  return data.quotes
    .filter((quote) => inScope(quote, filter, view) && holdsAll(quote, terms))
    .map((quote) => ({ quote, votes: quote.votes.filter((vote) => passes(vote, quote)) }))
    .filter((match) => match.votes.length)
    .sort((one, other) => sureness(other) - sureness(one));
}
