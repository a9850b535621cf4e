// The product picker and the drawer of quotes.

const CARDS_AT_ONCE = 40;
// The quotes shown in the page itself: long enough to say something, short enough to take in at a glance.
const VOICE_LENGTHS = [50, 260];
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sampled = data.quotes.length < data.comparing;

const WINNERS = { CURRENT: "Reviewed product wins", OTHER: "Other side wins", NONE: "Neither wins" };
const KINDS = {
  competitors: "Any competitor",
  rival: "Any named rival",
  rest: "The other rivals",
  others: "Unnamed competitors",
  earlier: "Earlier versions",
};
// The conditions that no menu stands for, as the buttons that lift them.
const LABELS = {
  product: (product) => `Reviews of ${product}`,
  source: (source) => (source ? fileName(source) : "No file"),
  reason: (kind) => (kind === "stated" ? "States a reason" : "States no reason"),
  context: (topic) => `States no reason, mentions ${topic}`,
  switch: (way) => (way === "to" ? "Came to us" : "Leaves"),
  version: (version) => `Version ${version}`,
  stars: (list) => `${list.replaceAll(",", " or ")} ★`,
  dates: (range) => [...new Set(range.split(","))].join(" to "),
};

let view = data.views[0];
let filter = {};
let matches = [];

function showView(place) {
  view = data.views[place];
  const article = byId(`view-${place}`);
  for (const each of document.querySelectorAll("article")) each.hidden = each !== article;
  // Where a chart over time must scroll, its latest periods matter most.
  for (const chart of article.querySelectorAll(".time")) chart.parentElement.scrollLeft = chart.offsetWidth;
  for (const voices of article.querySelectorAll(".voices:empty")) {
    for (const preferred of ["OTHER", "CURRENT"]) {
      const side = { ...parseFilter(voices.dataset.voices), preferred };
      const brief = matching(side, view).filter(({ quote }) => isBrief(quote));
      const chosen = brief.find(({ votes }) => votes.some(statesReason)) ?? brief[0];
      if (chosen) voices.append(cardOf(chosen, side));
    }
  }
}

function isBrief(quote) {
  const length = quote.passages.reduce((sum, passage) => sum + passage.text.length, 0);
  return VOICE_LENGTHS[0] <= length && length <= VOICE_LENGTHS[1];
}

// `figure` is the count that was clicked. Of a sample, only it can say how many there are in all.
function showQuotes(figure) {
  matches = matching(filter, view);
  const votes = matches.reduce((count, match) => count + match.votes.length, 0);
  const [shown, noun] = filter.count === "reviews" ? [matches.length, "review"] : [votes, "vote"];
  let tally = counted(shown, noun);
  if (shown > matches.length) tally += ` in ${counted(matches.length, "review")}`;
  if (figure > shown) tally = `A sample: ${shown.toLocaleString("en")} of ${counted(figure, noun)}. comparisons.csv has them all.`;
  else if (sampled && !figure) tally += " in this page's sample. comparisons.csv has them all.";
  byId("tally").textContent = tally;

  const product = filter.product ?? (view.pooled ? "all products" : view.product);
  byId("drawer-title").textContent = product ? `Reviews of ${product}` : "Reviews";
  showControls();
  byId("cards").replaceChildren();
  byId("results").scrollTop = 0;
  showMore();
}

function showMore() {
  const shown = byId("cards").childElementCount;
  byId("cards").append(...matches.slice(shown, shown + CARDS_AT_ONCE).map((match) => cardOf(match, filter)));
  byId("more").hidden = shown + CARDS_AT_ONCE >= matches.length;
}

function showControls() {
  const votes = data.quotes.filter((quote) => inScope(quote, filter, view)).flatMap((quote) => quote.votes);
  const rivals = commonestFirst([...votes.map((vote) => vote.rival), filter.rival]);
  const topics = commonestFirst([...votes.flatMap((vote) => Object.keys(vote.topics)), filter.topic]);
  const kinds = Object.entries(KINDS).filter(([kind]) => kind !== "rest" || filter.against === "rest");
  const named = rivals.map((name) => ["rival", name, name]);
  fillMenu("counterpart", "Anyone", [...named, ...kinds.map((kind) => ["against", ...kind])]);
  fillMenu("preferred", "Any winner", Object.entries(WINNERS).map((winner) => ["preferred", ...winner]));
  fillMenu("topic", "Any topic", topics.map((topic) => ["topic", topic, topic]));
  const lifts = Object.keys(LABELS).filter((key) => key in filter).map((key) => {
    const button = element("button", "action", LABELS[key](filter[key]));
    button.title = "Remove this condition";
    button.addEventListener("click", () => refine([key]));
    return button;
  });
  byId("conditions").replaceChildren(...lifts);
}

function commonestFirst(names) {
  const counts = new Map();
  for (const name of names.filter(Boolean)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
}

// Each choice is [the filter's key, its value, the label].
function fillMenu(id, any, choices) {
  const options = choices.map(([key, value, label], place) => new Option(label, place, false, filter[key] === value));
  byId(id).replaceChildren(new Option(any, ""), ...options);
  byId(id).onchange = ({ target }) => refine(choices.map(([key]) => key), choices[target.value]);
}

function refine(lifted, condition) {
  for (const key of lifted) delete filter[key];
  if (condition) filter[condition[0]] = condition[1];
  showQuotes();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-q]")) {
    filter = parseFilter(target.dataset.q);
    byId("search").value = "";
    byId("drawer").showModal();
    showQuotes(Number(target.textContent.replaceAll(",", "")) || undefined);
  } else if (target.matches("#close, #drawer")) {
    byId("drawer").close();
  }
});
byId("more").addEventListener("click", showMore);
byId("search").addEventListener("input", ({ target }) => {
  const words = target.value.trim();
  refine(["search"], words && ["search", words]);
});
byId("picker")?.addEventListener("change", ({ target }) => showView(Number(target.value)));
showView(0);
