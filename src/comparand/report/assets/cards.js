// A quoted review. Its text only ever becomes text nodes, never markup.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const baseName = (path) => path.split(/[/\\]/).pop();
const paths = new Set(data.quotes.map((quote) => quote.source).filter(Boolean));
const namesDiffer = new Set([...paths].map(baseName)).size === paths.size;
const fileName = (path) => (namesDiffer ? baseName(path) : path);

// Marks count code points, as Python does, whereas a JavaScript string counts UTF-16 units.
function highlighted(text, marks) {
  const characters = Array.from(text);
  const edges = [...new Set([0, characters.length, ...marks.flatMap(([start, end]) => [start, end])])];
  edges.sort((one, other) => one - other);
  return edges.slice(1).map((end, place) => {
    const start = edges[place];
    const roles = marks.filter((mark) => mark[0] <= start && end <= mark[1]).map((mark) => mark[2]);
    const piece = characters.slice(start, end).join("");
    return roles.length ? element("mark", [...new Set(roles)].join(" "), piece) : piece;
  });
}

function searchMarks(text, words) {
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  return Array.from(text.matchAll(pattern), (match) => {
    const start = Array.from(text.slice(0, match.index)).length;
    return [start, start + Array.from(match[0]).length, "found"];
  });
}

function passageOf(passage, marks, filter) {
  const found = filter.search ? searchMarks(passage.text, filter.search) : [];
  const node = element("p", passage.field, ...highlighted(passage.text, [...marks, ...found]));
  if (passage.cut[0]) node.prepend("… ");
  if (passage.cut[1]) node.append(" …");
  if (passage.field === "pros" || passage.field === "cons") node.prepend(element("small", "", `${passage.field}: `));
  if (/\p{Script=Han}/u.test(passage.text)) node.lang = "zh-Hans";
  return node;
}

function verdictOf(vote, quote, filter) {
  const winner = winnerOf(vote, filter);
  const us = quote.product ?? "this product";
  const them = vote.rival ?? { earlier: "an earlier version", others: "unnamed competitors" }[vote.against];
  const verdict = { CURRENT: `Prefers ${us} to ${them}`, OTHER: `Prefers ${them}`, NONE: `No winner against ${them}` };
  const topic = "topic" in filter ? ` on ${filter.topic}` : "";
  const move = { to: " · came from there", from: " · leaves" }[vote.switch] ?? "";
  return element("span", `verdict ${winner}`, verdict[winner] + topic + move + (vote.corrected ? " · corrected" : ""));
}

function cardOf({ quote, votes }, filter) {
  const marks = votes.flatMap((vote) => vote.marks);
  if ("context" in filter && quote.context[filter.context]) marks.push([...quote.context[filter.context], "context"]);
  const passages = quote.passages.map((passage, place) =>
    passageOf(passage, marks.filter((mark) => mark[0] === place).map((mark) => mark.slice(1)), filter),
  );
  const facts = [
    quote.product && `Review of ${quote.product}`,
    quote.stars !== null && `${quote.stars} ★`,
    quote.date,
    quote.version && `version ${quote.version}`,
    `${quote.source ? `${fileName(quote.source)}, ` : ""}row ${quote.row}`,
  ];
  return element(
    "div",
    "card",
    ...votes.map((vote) => verdictOf(vote, quote, filter)),
    element("blockquote", "", ...passages),
    element("footer", "", facts.filter(Boolean).join(" · ")),
  );
}
