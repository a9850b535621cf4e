// The drawer of quotes. It shows `state.filter`, and changes it through `go`.

const CARDS_AT_ONCE = 40;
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
  of: (product) => `Reviews of ${product}`,
  source: (source) => source || "No file",
  reason: (kind) => (kind === "stated" ? "States a reason" : "States no reason"),
  context: (topic) => `States no reason, mentions ${topic}`,
  switch: (way) => (way === "to" ? "Switched to it" : "Leaves"),
  added: () => "New since last time",
  version: (version) => `Version ${version}`,
  stars: (list) => `${list.replaceAll(",", " or ")} ★`,
  dates: (range) => [...new Set(range.split(","))].join(" to "),
};

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const drawer = byId("drawer");
let matches = [];

function showQuotes(filter, view) {
  matches = matching(filter, view);
  const product = filter.of ?? (view.pooled ? "all products" : view.product);
  byId("drawer-title").textContent = product ? `Reviews of ${product}` : "Reviews";
  byId("tally").textContent = tallyOf(filter);
  if (byId("search").value.trim() !== (filter.search ?? "")) byId("search").value = filter.search ?? "";
  const votes = data.quotes.filter((quote) => inScope(quote, filter, view)).flatMap((quote) => quote.votes);
  showControls(filter, votes.map((vote) => vote.rival), votes.flatMap((vote) => Object.keys(vote.topics)));
  byId("cards").replaceChildren();
  if (!drawer.open) drawer.showModal();
  byId("results").scrollTop = 0;
  showMore();
}

function tallyOf(filter) {
  const votes = matches.reduce((count, match) => count + match.votes.length, 0);
  const [shown, noun] = filter.count === "reviews" ? [matches.length, "review"] : [votes, "vote"];
  const tally = counted(shown, noun) + (shown > matches.length ? ` in ${counted(matches.length, "review")}` : "");
  if (data.quotes.length === data.comparing) return tally;
  // Of a sample, only the page's own figure can say how many there are in all.
  const sorted = (conditions) => JSON.stringify(Object.entries(conditions).sort());
  const figures = Array.from(document.querySelectorAll("article:not([hidden]) [data-q]"));
  const figure = figures.find((button) => sorted(parseFilter(button.dataset.q)) === sorted(filter));
  const all = Number(figure?.textContent.replaceAll(",", ""));
  if (all > shown) return `A sample: ${shown.toLocaleString("en")} of ${counted(all, noun)}. verdicts.csv has them all.`;
  return all ? tally : `${tally} in this page's sample. verdicts.csv has them all.`;
}

function showMore() {
  const shown = byId("cards").childElementCount;
  const cards = matches.slice(shown, shown + CARDS_AT_ONCE).map((match) => cardOf(match, state.filter));
  byId("cards").append(...cards);
  byId("more").hidden = shown + CARDS_AT_ONCE >= matches.length;
  return cards;
}

function showControls(filter, rivalNames, topicNames) {
  const rivals = commonestFirst([...rivalNames, filter.rival]);
  const topics = commonestFirst([...topicNames, filter.topic]);
  const kinds = Object.entries(KINDS).filter(([kind]) => kind !== "rest" || filter.against === "rest");
  const named = rivals.map((name) => ["rival", name, name]);
  fillMenu("counterpart", "Anyone", [...named, ...kinds.map((kind) => ["against", ...kind])]);
  fillMenu("preferred", "Any winner", Object.entries(WINNERS).map((winner) => ["preferred", ...winner]));
  fillMenu("topic", "Any topic", topics.map((topic) => ["topic", topic, topic]));
  const lifts = Object.keys(LABELS).filter((key) => key in filter).map((key) => {
    const button = element("button", "action", LABELS[key](filter[key]));
    button.title = "Remove this condition";
    button.addEventListener("click", () => {
      refine([key]);
      byId("results").focus();
    });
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
  const options = choices.map(([key, value, label], place) => new Option(label, place, false, state.filter[key] === value));
  byId(id).replaceChildren(new Option(any, ""), ...options);
  byId(id).onchange = ({ target }) => refine(choices.map(([key]) => key), choices[target.value]);
}

function refine(lifted, condition, options) {
  const kept = Object.entries(state.filter).filter(([key]) => !lifted.includes(key));
  go({ filter: Object.fromEntries(condition ? [...kept, condition] : kept) }, options);
}

byId("search").addEventListener("input", ({ target }) => {
  const words = target.value.trim();
  // Back undoes a whole search, not each of its letters.
  refine(["search"], words && ["search", words], { replace: "search" in state.filter });
});
byId("search").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  byId("results").focus();
});
byId("more").addEventListener("click", () => showMore()[0].querySelector("button").focus());
byId("close").addEventListener("click", () => go({ filter: null }));
drawer.addEventListener("close", () => state.filter && !drawer.open && go({ filter: null }));

// A drag that selects text and ends outside also counts as a click on the backdrop, so both of its ends must be there.
let pressedOutside = false;
drawer.addEventListener("pointerdown", ({ target }) => (pressedOutside = target === drawer));
drawer.addEventListener("pointerup", ({ target }) => (pressedOutside &&= target === drawer));
drawer.addEventListener("click", ({ target }) => pressedOutside && target === drawer && go({ filter: null }));
