// The report, live: its figures follow the filter and the corrections, and its quotes come from the server.

import { checkVerdicts } from "./checking.js";
import { correctableCard, findQuotes, keyOf } from "./correcting.js";
import { filterBar } from "./filter-bar.js";
import { IN_DRAWER, IN_PAGE, data, followAddress, go, hasOneTopic, isBrief, parseFilter, showControls, state, takeOverDrawer } from "./report.js";
import { api, attempt, h, plural, request, runAddress, toast } from "./ui.js";

const CARDS_AT_ONCE = 40;
const TYPING_MILLISECONDS = 150;
const VOICE_CANDIDATES = 30;
const byId = (id) => document.getElementById(id);
const [drawer, cards] = [byId("drawer"), byId("cards")];
const failed = (error) => toast(error.message, { failed: true });

// A figure's filter, as the server's conditions.
function conditionsOf({ of, count, against, stars, dates, reason, added, ...same }, view) {
  const scope = of !== undefined ? { product: of } : view.pooled ? {} : { product: view.product ?? "", source: view.source };
  const [first, last] = dates?.split(",") ?? [];
  const kind = against === "rest" ? { against: "rival", besides: view.rivals } : { against };
  const flags = added === undefined ? {} : { added: true };
  return { ...scope, ...same, ...kind, ...flags, first, last, stars: stars?.split(",").map(Number), reason: reason && (reason === "stated" ? reason : "none") };
}

// The drawer.

let [asked, opener, tallies] = [null, null, null];
const more = byId("more").cloneNode(true);
byId("more").replaceWith(more);

async function showQuotes(filter, view) {
  const question = JSON.stringify([filter, view.address, location.search]);
  if (drawer.open && question === asked) return;
  asked = question;
  const product = filter.of ?? (view.pooled ? "all products" : view.product);
  byId("drawer-title").textContent = product ? `Reviews of ${product}` : "Reviews";
  if (byId("search").value.trim() !== (filter.search ?? "")) byId("search").value = filter.search ?? "";
  if (!drawer.open) {
    [opener, byId("tally").textContent, more.hidden] = [document.activeElement.dataset.q, "Looking…", true];
    cards.replaceChildren();
    drawer.showModal();
  }
  cards.ariaBusy = true;
  if (filter.search) await new Promise((resolve) => setTimeout(resolve, TYPING_MILLISECONDS));
  if (question !== asked) return;
  const conditions = conditionsOf(filter, view);
  const [found, names] = await Promise.all([findQuotes(conditions, { limit: CARDS_AT_ONCE }), tallies ?? api("GET", `${runAddress}/tallies`)]);
  const { rivals, topics } = (tallies = names);
  if (question !== asked || !state.filter) return;
  showControls(filter, Object.keys(rivals).filter((name) => name !== product), Object.keys(topics));
  const [total, noun] = filter.count === "reviews" ? [found.reviews, "review"] : [found.votes, "vote"];
  byId("tally").textContent = plural(total, noun) + (total > found.reviews ? ` in ${plural(found.reviews, "review")}` : "");
  cards.replaceChildren();
  cards.ariaBusy = false;
  byId("results").scrollTop = 0;

  // A corrected review may have left the list or moved in it, so the next page starts that much earlier.
  const listed = new Set();
  const append = ({ items, reviews }, offset) => {
    const added = items.filter((item) => !listed.has(keyOf(item)) && listed.add(keyOf(item))).map((item) => correctableCard(item, filter, IN_DRAWER));
    cards.append(...added);
    const [end, before] = [offset + items.length, corrections];
    more.hidden = end >= reviews;
    more.onclick = attempt(async () => {
      const start = Math.max(end - (corrections - before), 0);
      const page = await findQuotes(conditions, { offset: start, limit: end - start + CARDS_AT_ONCE });
      if (question === asked) append(page, start)[0]?.querySelector("button").focus();
    });
    return added;
  };
  append(found, 0);
}

// The figure that opened the drawer may have been drawn anew since.
drawer.addEventListener("close", () => {
  if (document.activeElement !== document.body && !drawer.contains(document.activeElement)) return;
  Array.from(document.querySelectorAll("article:not([hidden]) [data-q]")).find((figure) => figure.dataset.q === opener)?.focus({ preventScroll: true });
});

// The quotes that stand in the page itself. They are fetched as they come near the window.

const voiced = new Set();
const nearing = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => fillVoices(target).catch(failed)),
  { rootMargin: "600px" },
);

async function fillVoices(voices) {
  nearing.unobserve(voices);
  const [view, here, answers] = [data.views[state.view], new Set(), new Map()];
  const flaws = (item) => 4 * voiced.has(keyOf(item)) + 2 * !isBrief(item.quote) + !item.votes.some(hasOneTopic);
  for (const query of voices.dataset.voices.split(" ")) {
    const filter = parseFilter(query);
    if (!answers.has(query)) answers.set(query, await findQuotes(conditionsOf(filter, view), { limit: VOICE_CANDIDATES }));
    const [best] = answers.get(query).items.filter((item) => !here.has(keyOf(item))).sort((one, other) => flaws(one) - flaws(other));
    if (!best) continue;
    for (const keys of [voiced, here]) keys.add(keyOf(best));
    voices.append(correctableCard(best, filter, IN_PAGE));
  }
  voices.classList.add("loaded");
}

// The figures.

let [drawnFor, latest, corrections, filters] = [location.search, 0, 0, null];

function adopt() {
  nearing.disconnect();
  for (const voices of document.querySelectorAll(".voices:empty")) nearing.observe(voices);
  for (const link of document.querySelectorAll("[data-download]")) link.href = `/api${runAddress}/${link.dataset.download}${location.search}`;
}

// Draws the figures anew. Under the same filter, the quotes in the page stay where they are.
async function redraw() {
  const [mine, query, main] = [++latest, location.search, document.querySelector("main")];
  main.ariaBusy = true;
  const text = await request(location.pathname + query).then((response) => response.text()).finally(() => mine === latest && (main.ariaBusy = false));
  if (mine !== latest) return;
  const [fresh, focused, top] = [new DOMParser().parseFromString(text, "text/html"), document.activeElement, scrollY];
  const placeOf = (voices) => `${voices.closest("section").id} ${voices.dataset.voices}`;
  const loaded = new Map(Array.from(query === drawnFor ? main.querySelectorAll(".voices.loaded") : [], (each) => [placeOf(each), each]));
  main.replaceChildren(...fresh.querySelector("main").childNodes);
  if (!loaded.size) voiced.clear();
  for (const voices of main.querySelectorAll(".voices")) voices.replaceWith(loaded.get(placeOf(voices)) ?? voices);
  Object.assign(data, JSON.parse(fresh.getElementById("data").textContent));
  byId("picker")?.parentElement.remove();
  const picker = fresh.getElementById("picker");
  if (picker) document.querySelector(".masthead .wordmark").after(picker.parentElement);
  picker?.addEventListener("change", () => go({ view: Number(picker.value), section: null }));
  [drawnFor, tallies] = [query, null];
  followAddress();
  adopt();
  scrollTo(scrollX, top);
  if (focused.isConnected && document.activeElement === document.body) focused.focus({ preventScroll: true });
}

async function applyFilter(query) {
  const before = drawnFor;
  // The address must name the product, which under another filter may not be the first.
  go({}, { replace: true });
  history.pushState(null, "", `${location.pathname}${query && `?${query}`}${location.hash}`);
  filters.follow();
  try {
    await redraw();
  } catch (error) {
    history.replaceState(null, "", location.pathname + before + location.hash);
    filters.follow();
    failed(error);
  }
}

document.addEventListener("corrected", () => {
  corrections += 1;
  redraw().catch(failed);
});
addEventListener("popstate", () => {
  filters?.follow();
  if (location.search !== drawnFor) redraw().catch(failed);
});

takeOverDrawer((filter, view) => showQuotes(filter, view).catch(failed));
followAddress();
adopt();

byId("check-verdicts").onclick = attempt(() => checkVerdicts(conditionsOf({}, data.views[state.view])));
Promise.all([api("GET", `${runAddress}/filters`), api("GET", runAddress)]).then(([choices, status]) => {
  filters = filterBar(choices, applyFilter);
  (byId("picker")?.parentElement ?? document.querySelector(".masthead .wordmark")).after(filters.bar);
  if (!status.progress && !status.waiting.length && status.step !== "analysis") return;
  const message = status.progress ? "This run is being worked on. Until that ends, the report stays as it was. " : "An addition to this run is not finished. ";
  document.querySelector("main").before(h("p.notice", { id: "waiting" }, message, h("a", { href: runAddress }, "Go to it")));
}, failed);
