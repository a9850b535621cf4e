// A second opinion from the user's LLM. Nothing is sent before its amount and its host have been confirmed.

import { api, attempt, h, inPageTerms, number, plural, problemOf, runAddress } from "./ui.js";

// `ask(settings)` starts the work, which without `allowed` ends at an estimate.
export function opinionScreen({ llm, estimate, problem }, { ask, refresh }) {
  const forget = attempt(() => api("DELETE", `${runAddress}/files`).then(refresh));
  if (estimate) {
    return [
      h("h1", `Send ${plural(estimate.reviews, "review")} to ${estimate.host}?`),
      h("p.lead", `That is about ${number(estimate.tokens)} tokens for ${estimate.model}, without its replies. Whoever runs that server can read the reviews, and may charge for them. Nothing has been sent yet.`),
      h("footer.next", h("button.action", { onclick: forget }, "Do not send"), h("button.action.primary", { onclick: attempt(() => ask({ ...llm, allowed: estimate.reviews })) }, "Send them")),
    ];
  }
  const model = h("input", { required: true, value: llm?.model ?? "", placeholder: "Its name at that server" });
  const url = h("input", { type: "url", required: true, value: llm?.url ?? "", placeholder: "http://localhost:11434/v1" });
  const limit = h("input", { type: "number", min: 1, value: llm?.limit ?? "", placeholder: "No limit" });
  const field = (label, input, hint) => h("label.field", h("span", label), input, h("small", hint));
  const onsubmit = attempt(() => ask({ model: model.value, url: url.value, limit: limit.valueAsNumber || null }));
  return [
    h("h1", "Ask your own LLM for a second opinion"),
    h("p.lead", "It reads the reviews that may compare something, and its verdicts take the place of the built-in model's. Your corrections stay. You will see how much goes where before anything is sent."),
    problem && problemOf(inPageTerms(problem.error)),
    llm?.allowed > 0 && !problem && h("p.notice", "This was paused. The answers so far are kept, and are not asked for again."),
    h(
      "form",
      { onsubmit },
      h(
        "div.panel",
        h("div.fields", field("Address", url, "For OpenAI: https://api.openai.com/v1"), field("Model", model), field("Most reviews", limit, "The least confident go first.")),
        h("p.note", "A key is never typed here. Set ", h("code", "OPENAI_API_KEY"), " for OpenAI, or ", h("code", "COMPARAND_LLM_KEY"), " for any other server, before you start comparand."),
      ),
      h("footer.next", llm && h("button.action", { type: "button", onclick: forget }, "Give it up"), h("button.action.primary", "Count what would be sent")),
    ),
  ];
}
