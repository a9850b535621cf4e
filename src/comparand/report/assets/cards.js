// A quoted review. Its text only ever becomes text nodes, never markup.
// Marks count code points, as Python does, so a text is handled as an array of them.

// A review over `longest` characters is folded to its marks with these `roles`, and `margin` characters on each side.
const IN_DRAWER = { longest: 700, margin: 110, roles: ["sentence", "reason", "context", "found"] };
const IN_PAGE = { longest: 260, margin: 60, roles: ["reason", "mention", "opinion"] };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A small button. If `act` gives a word, such as "Copied", the button shows it for a moment.
function tool(label, act) {
  const button = element("button", "tool", label);
  button.ariaLive = "polite";
  button.addEventListener("click", async () => {
    let outcome;
    try {
      outcome = await act();
    } catch {
      outcome = "The browser refused";
    }
    if (!outcome) return;
    button.textContent = outcome;
    setTimeout(() => (button.textContent = label), 1800);
  });
  return button;
}

function highlighted(characters, marks, [first, last]) {
  const inner = marks.flatMap(([start, end]) => [start, end]).filter((edge) => first < edge && edge < last);
  const edges = [...new Set([first, last, ...inner])].sort((one, other) => one - other);
  return edges.slice(1).map((end, place) => {
    const start = edges[place];
    const roles = marks.filter((mark) => mark[0] <= start && end <= mark[1]).map((mark) => mark[2]);
    const piece = characters.slice(start, end).join("");
    return roles.length ? element("mark", [...new Set(roles)].join(" "), piece) : piece;
  });
}

// The stretches around the marks that matter, ending between words where there are spaces.
function excerpt(characters, marks, { longest, margin, roles }) {
  const kept = marks.filter((mark) => roles.includes(mark[2])).sort((one, other) => one[0] - other[0]);
  const stretches = [];
  for (const [start, end] of kept.length ? kept : [marks[0] ?? [0, longest]]) {
    const stop = Math.min(end, start + longest);
    let [low, high] = [Math.max(start - margin, 0), Math.min(stop + margin, characters.length)];
    if (low > 0) low += characters.slice(low, start).indexOf(" ") + 1;
    const space = characters.slice(stop, high).lastIndexOf(" ");
    if (high < characters.length && space >= 0) high = stop + space;
    const before = stretches.at(-1);
    if (before && low <= before[1] + margin / 3) before[1] = Math.max(before[1], high);
    else stretches.push([low, high]);
  }
  return stretches;
}

function passageOf({ field, text, cut }, marks, terms, folding) {
  const characters = Array.from(text);
  marks = [...marks, ...searchMarks(characters, terms)];
  const whole = !folding || characters.length <= folding.longest;
  const stretches = whole ? [[0, characters.length]] : excerpt(characters, marks, folding);
  const node = element("p", field);
  if (field === "pros" || field === "cons") node.append(element("small", "", `${field}: `));
  for (const stretch of stretches) {
    if (stretch[0] > 0 || cut[0]) node.append(stretch === stretches[0] ? "… " : " … ");
    node.append(...highlighted(characters, marks, stretch));
  }
  if (stretches.at(-1)[1] < characters.length || cut[1]) node.append(" …");
  node.classList.toggle("folded", stretches[0][1] - stretches[0][0] < characters.length);
  // Han characters are drawn differently in Japanese and Chinese.
  if (/\p{Script=Han}/u.test(text)) node.lang = /\p{Script=Hiragana}/u.test(text) ? "ja" : "zh-Hans";
  return node;
}

function verdictOf(vote, quote, filter) {
  const winner = winnerOf(vote, filter);
  const us = quote.product ?? "this product";
  const them = vote.rival ?? { earlier: "an earlier version", others: "unnamed competitors" }[vote.against];
  const verdict = { CURRENT: `Prefers ${us} to ${them}`, OTHER: `Prefers ${them}`, NONE: `No winner against ${them}` };
  const agreeing = Object.keys(vote.topics).filter((topic) => vote.topics[topic] === winner && topic !== data.noTopic);
  const topics = "topic" in filter ? [filter.topic] : agreeing;
  const move = { to: " · came from there", from: " · leaves" }[vote.switch] ?? "";
  const node = element("span", `verdict ${winner}`, verdict[winner] + (topics.length ? ` on ${topics.join(", ")}` : "") + move);
  if (vote.corrected) node.append(element("span", "corrected", "corrected"));
  return node;
}

function sourceOf(quote) {
  const facts = [
    quote.product && `Review of ${quote.product}`,
    quote.stars !== null && `${quote.stars} ★`,
    quote.date,
    quote.version && `version ${quote.version}`,
    `${quote.source ? `${quote.source}, ` : ""}row ${quote.row}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

// A vote's reasons on `topic`, or on any. One that lists none has its aspects for reasons.
function reasonMarks(vote, topic) {
  const spans = vote.reasons?.filter((reason) => !topic || reason[3] === topic) ?? vote.marks.filter((mark) => mark[3] === "aspect");
  return spans.map((span) => [...span.slice(0, 3), "reason"]);
}

function cardOf({ quote, votes }, filter, folding = IN_DRAWER) {
  const marks = votes.flatMap((vote) => [...vote.marks, ...reasonMarks(vote, filter.topic)]);
  if ("context" in filter && quote.context[filter.context]) marks.push([...quote.context[filter.context], "context"]);
  const marksIn = (place) => marks.filter((mark) => mark[0] === place).map((mark) => mark.slice(1));
  const passages = (folded) =>
    quote.passages.map((passage, place) => passageOf(passage, marksIn(place), searchTerms(filter.search), folded && folding));

  const text = element("blockquote", "", ...passages(true));
  const tools = element("span", "tools");
  if (text.querySelector(".folded")) {
    const unfold = tool("Read all", () => {
      const open = unfold.ariaExpanded === "true";
      text.replaceChildren(...passages(open));
      [unfold.ariaExpanded, unfold.textContent] = open ? ["false", "Read all"] : ["true", "Show less"];
    });
    unfold.ariaExpanded = "false";
    tools.append(unfold);
  }
  tools.append(
    tool("Copy quote", async () => {
      const shown = Array.from(text.children, (passage) => passage.textContent).join("\n");
      await navigator.clipboard.writeText(`“${shown}”\n${sourceOf(quote)}`);
      return "Copied";
    }),
  );
  const verdicts = votes.map((vote) => verdictOf(vote, quote, filter));
  return element("div", "card", element("div", "", ...verdicts), text, element("footer", "", element("cite", "", sourceOf(quote)), tools));
}
