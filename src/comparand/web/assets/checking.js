// Going through the verdicts that the model is least sure of, one at a time.

import { answersTo, correct, counterpartOf, findQuotes, keyOf } from "./correcting.js";
import { cardOf } from "./report.js";
import { attempt, draw, h, number, plural } from "./ui.js";

const AT_ONCE = 50;

export async function checkVerdicts(scope) {
  const dialog = h("dialog", { id: "check", tabIndex: -1, ariaLabel: "Check verdicts", onclose: () => dialog.remove() });
  const [queue, queued] = [[], new Set()];
  let [place, total] = [0, null];

  // What was answered is no longer among the unchecked, and what was skipped still leads them.
  async function fetchMore() {
    for (let offset = 0, before = queue.length; queue.length === before; offset += AT_ONCE) {
      const found = await findQuotes({ ...scope, checked: false }, { order: "least_confident", offset, limit: AT_ONCE });
      total ??= found.votes;
      if (!found.items.length) return;
      const keyed = found.items.flatMap((item) => item.votes.map((vote) => ({ item, vote, key: `${keyOf(item)} ${counterpartOf(vote)}` })));
      const fresh = keyed.filter(({ key }) => !queued.has(key)).sort((one, other) => one.vote.confidence - other.vote.confidence);
      // A review's surer votes wait for their turn.
      const bound = Math.max(...found.items.map(({ votes }) => Math.min(...votes.map((vote) => vote.confidence))));
      const isLast = offset + AT_ONCE >= found.reviews;
      for (const each of fresh.filter(({ vote }) => isLast || vote.confidence <= bound)) {
        queue.push(each);
        queued.add(each.key);
      }
    }
  }

  async function move(by) {
    place = Math.min(Math.max(place + by, 0), queue.length);
    if (place === queue.length) await fetchMore();
    show();
  }

  const act = attempt(async (name) => {
    const turn = queue[place];
    if (name === "Back") return move(-1);
    if (name === "Skip" || !turn) return move(1);
    turn.answer = name === "Undo" ? null : name;
    await correct(turn.item, turn.vote, turn.answer);
    await move(turn.answer ? 1 : 0);
  });
  const button = (name, properties) => h("button.action", { key: name, onclick: () => act(name), ...properties }, name);

  function show() {
    const [turn, answered] = [queue[place], queue.filter((each) => each.answer)];
    const changed = answered.filter((each) => each.answer !== each.vote.preferred).length;
    const choice = ([preferred, label], index) =>
      h("button.action", { key: preferred, ariaPressed: preferred === turn.answer, onclick: () => act(preferred) }, h("kbd", String(index + 1)), label, preferred === turn.vote.preferred && h("small", " · as read"));
    draw(
      dialog,
      h("header", h("h2", turn ? "Did the model read this right?" : "Nothing is left to check"), h("button.action", { key: "Close", onclick: () => dialog.close() }, "Close")),
      turn && [
        h("p.note", { role: "status" }, `${number(place + 1)} of ${number(total)}, the least confident first. Confidence: ${Math.round(100 * turn.vote.confidence)}%.`),
        cardOf({ quote: turn.item.quote, votes: [turn.vote] }, {}),
        h("div.choices", answersTo(turn.item.quote, turn.vote).map(choice)),
      ],
      h(
        "footer",
        h("small", `${plural(answered.length, "verdict")} checked, ${number(changed)} changed`),
        h("span.buttons", turn?.answer && button("Undo"), button("Back", { disabled: !place }), turn && button("Skip")),
      ),
    );
    if (dialog.open && !dialog.contains(document.activeElement)) dialog.focus();
  }

  dialog.addEventListener("keydown", (event) => {
    const name = { 1: "CURRENT", 2: "OTHER", 3: "NONE", 4: "NO", ArrowLeft: "Back", ArrowRight: "Skip" }[event.key];
    if (name && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) act(name);
  });
  await move(0);
  document.body.append(dialog);
  dialog.showModal();
  dialog.focus();
}
