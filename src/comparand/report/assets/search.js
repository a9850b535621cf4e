// Searching quotes: every word anywhere in the review, whatever its case, accents, apostrophes and dashes.

const foldedQuotes = new WeakMap();

function fold(text) {
  return text
    .replace(/['‘’ʼ`´]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/ς/g, "σ")
    .replace(/[“”„]/g, '"')
    .replace(/[\s\p{Pd}]+/gu, " ");
}

// Words in quotation marks are one term.
function searchTerms(search = "") {
  const terms = Array.from(fold(search).matchAll(/"([^"]+)"?|[^ "]+/g), (match) => (match[1] ?? match[0]).trim());
  return terms.filter(Boolean);
}

function holdsAll(quote, terms) {
  if (!terms.length) return true;
  if (!foldedQuotes.has(quote)) foldedQuotes.set(quote, quote.passages.map(({ text }) => fold(text)).join("\n"));
  return terms.every((term) => foldedQuotes.get(quote).includes(term));
}

// Where the terms are among `characters`, as marks.
function searchMarks(characters, terms) {
  if (!terms.length) return [];
  const origins = [];
  let folded = "";
  let afterSpace = false;
  characters.forEach((character, place) => {
    const piece = fold(character);
    if (!piece || (piece === " " && afterSpace)) return;
    afterSpace = piece === " ";
    folded += piece;
    origins.push(...Array(piece.length).fill(place));
  });
  return terms.flatMap((term) => {
    const marks = [];
    for (let at = folded.indexOf(term); at >= 0; at = folded.indexOf(term, at + term.length)) {
      marks.push([origins[at], origins[at + term.length - 1] + 1, "found"]);
    }
    return marks;
  });
}
