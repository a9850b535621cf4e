// Which votes a figure counts. The conditions here mirror the cells of insights/counts.py.

const data = JSON.parse(document.getElementById("data").textContent);
const NAMED = new Set(["product", "source", "rival", "topic", "context", "version"]);

// "rival=3 preferred=OTHER" to {rival: "Bopbox", preferred: "OTHER"}.
function parseFilter(text) {
  const pairs = text.split(" ").filter(Boolean).map((pair) => pair.split("="));
  return Object.fromEntries(pairs.map(([key, value]) => [key, NAMED.has(key) ? data.names[value] : value]));
}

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
  source: (source, vote, quote) => quote.source === source,
  version: (version, vote, quote) => quote.version === version,
  stars: (list, vote, quote) => list.split(",").includes(String(quote.stars)),
  dates: (range, vote, quote) => {
    const [first, last] = range.split(",");
    return quote.date !== null && first <= quote.date && quote.date <= last;
  },
  search: (words, vote, quote) => quote.passages.some(({ text }) => text.toLowerCase().includes(words.toLowerCase())),
};

// A filter that names a product looks at that product's reviews instead of the view's.
function inScope(quote, filter, view) {
  if ("product" in filter) return quote.product === filter.product;
  return view.pooled || (quote.product === view.product && (view.source === null || quote.source === view.source));
}

// The reviews that a filter finds, each with its matching votes, the surest first.
function matching(filter, view) {
  const conditions = Object.keys(filter).filter((key) => key in CONDITIONS);
  const passes = (vote, quote) =>
    conditions.every((key) => CONDITIONS[key](filter[key], vote, quote, view)) &&
    (!("preferred" in filter) || winnerOf(vote, filter) === filter.preferred);
  const sureness = (match) => Math.max(...match.votes.map((vote) => vote.confidence));
  return data.quotes
    .filter((quote) => inScope(quote, filter, view))
    .map((quote) => ({ quote, votes: quote.votes.filter((vote) => passes(vote, quote)) }))
    .filter((match) => match.votes.length)
    .sort((one, other) => sureness(other) - sureness(one));
}
