// What every screen uses: elements, the API, and messages. Users' text only ever becomes text nodes.

export const runName = document.body.dataset.run;
export const addressOf = (name) => `/runs/${encodeURIComponent(name)}`;
export const runAddress = addressOf(runName);

export const number = (count) => count.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// h("button.action", {onclick}, "Save"). Children may be nested arrays, and false or null for none.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const { key, ...properties } = children[0]?.constructor === Object ? children.shift() : {};
  if (key) node.dataset.key = key;
  node.append(...children.flat(Infinity).filter(Boolean));
  return Object.assign(node, properties);
}

// Replaces what `parent` holds. The focus returns to the element with the same `key`.
export function draw(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (key) focusOn(key, parent);
}

export function focusOn(key, parent = document) {
  const node = Array.from(parent.querySelectorAll("[data-key]")).find((each) => each.dataset.key === key);
  node?.focus({ preventScroll: true });
  return node;
}

const UNREACHABLE = "comparand is not answering. Start it again and open the address that it prints: your work is kept.";

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (response.ok) return response;
  const { error, option } = await response.json().catch(() => ({ error: "Something went wrong. The terminal says more." }));
  throw Object.assign(new Error(error), { option, status: response.status });
}

export async function api(method, path, body) {
  const content = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(`/api${path}`, { method, ...content });
  return response.status === 204 ? null : response.json();
}

// The controls of the files screen, by the option that each sets.
export const CONTROLS = {
  text_column: "Review text",
  title_column: "Title",
  product_column: "Product",
  date_column: "Date",
  rating_column: "Stars",
  version_column: "Version",
  pros_column: "Pros",
  cons_column: "Cons",
  id_column: "Review id",
  product: "Product of every review",
  encoding: "Encoding",
  delimiter: "Separator",
  header: "First row",
  sheet: "Sheet",
  day_first: "Order of dates",
};

// The reader's messages name options ("see the text-column option"), which here are controls.
export function inPageTerms(message, option) {
  const worded = message.replace(" and the month-first option", "").replace(/\bthe ([a-z-]+) option\b/g, (whole, name) => {
    const label = CONTROLS[name.replaceAll("-", "_")];
    return label ? `“${label}”` : whole;
  });
  return CONTROLS[option] ? `${worded} Set “${CONTROLS[option]}” below.` : worded;
}

export const problemOf = (message, ...more) => h("div.problem", { role: "alert" }, h("p", message), more);

// One message at the foot of the window. `undo`, if given, is offered with it.
export function toast(message, { undo, failed } = {}) {
  document.querySelector(".toast")?.remove();
  const node = h(failed ? "div.toast.failed" : "div.toast", { role: failed ? "alert" : "status" }, h("span", message));
  if (undo) node.append(h("button", { onclick: attempt(() => (node.remove(), undo())) }, "Undo"));
  node.append(h("button", { ariaLabel: "Dismiss", onclick: () => node.remove() }, "×"));
  (document.querySelector("dialog[open]") ?? document.body).append(node);
  if (!failed) setTimeout(() => node.remove(), 12_000);
}

// `act` as an event handler that shows its failure, and ignores a second click while the first is at work.
export function attempt(act) {
  let busy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy && event?.type !== "change") return;
    busy = true;
    try {
      await act(event);
    } catch (error) {
      toast(error.message, { failed: true });
    }
    busy = false;
  };
}

export function confirmed(question, detail, verb) {
  return new Promise((resolve) => {
    const answer = (value) => () => dialog.close(value);
    const dialog = h(
      "dialog.ask",
      { ariaLabel: question, onclose: () => (dialog.remove(), resolve(dialog.returnValue === "yes")) },
      h("h2", question),
      h("p", detail),
      h("p.buttons", h("button.action", { onclick: answer("no") }, "Keep it"), h("button.action.danger", { onclick: answer("yes") }, verb)),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}
