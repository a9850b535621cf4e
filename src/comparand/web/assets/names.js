// Editing the catalog: rows of rivals and topics to untick, rename, merge and add.

import { api, attempt, focusOn, h, runAddress, toast } from "./ui.js";

// `redraw` is called after each change, and `state` is the API's answer on the catalog.
export function catalogEditor(state, redraw) {
  const { catalog } = state;
  const path = `${runAddress}/catalog`;

  async function change(body, message) {
    const before = (await api("GET", path)).catalog;
    const after = (await api("PATCH", path, body).catch(async (error) => (await redraw(), Promise.reject(error)))).catalog;
    await redraw();
    if (message) toast(message, { undo: () => api("PUT", path, { catalog: before, expected: after }).then(redraw) });
  }

  const same = (one, other) => one.toLowerCase() === other.toLowerCase();
  const ownerOf = (spelling) =>
    Object.keys(catalog.products).find((name) => [name, ...catalog.products[name]].some((each) => same(each, spelling)));

  // "Rename" and "Merge" give way to a small form, in the row itself.
  function toolsOf(action, name, others) {
    const tools = h("span.tools");
    const close = (key) => () => (tools.replaceChildren(...buttons), focusOn(key));
    const ask = (verb, control, key) => () => {
      const onsubmit = attempt(async () => {
        const to = control.value.trim();
        if (to === name) return close(key)();
        const merges = others.some((other) => same(other, to));
        await change({ action, name, to }, `“${name}” ${merges ? "now counts as" : "is now called"} “${to}”.`);
        focusOn(`${action} ${to}`);
      });
      const onkeydown = (event) => {
        if (event.key === "Escape") close(key)();
      };
      const cancel = h("button.tool", { type: "button", onclick: close(key) }, "Cancel");
      tools.replaceChildren(h("form.inline", { onsubmit, onkeydown }, control, h("button.action", verb), cancel));
      control.focus();
      control.select?.();
    };
    const input = h("input", { value: name, required: true, maxLength: 200, ariaLabel: `New name for ${name}` });
    const menu = h("select", { required: true, ariaLabel: `Merge ${name} into` }, new Option("Merge into…", ""), others.map((other) => new Option(other, other)));
    const [renameKey, mergeKey] = [`${action} ${name}`, `merge ${action} ${name}`];
    const buttons = [
      h("button.tool", { key: renameKey, ariaLabel: `Rename ${name}`, onclick: ask("Rename", input, renameKey) }, "Rename"),
      h("button.tool", { key: mergeKey, ariaLabel: `Merge ${name}`, disabled: !others.length, onclick: ask("Merge", menu, mergeKey) }, "Merge"),
    ];
    tools.append(...buttons);
    return tools;
  }

  const also = (words, most = 8) => words.length > 0 && h("small", `also ${words.slice(0, most).join(", ")}${words.length > most ? ", …" : ""}`);

  // A row for a name, listed or not. A `fixed` one is a reviewed product, which cannot be unticked.
  function productRow({ name, aliases = [], count, quotes = [], fixed }) {
    const listed = Object.hasOwn(catalog.products, name);
    const spellings = listed ? catalog.products[name] : aliases;
    const onchange = attempt(() =>
      listed ? change({ action: "drop", name }, `“${name}” no longer counts as a rival.`) : change({ action: "add", name, aliases }),
    );
    const title = fixed ? "Its own reviews are among the files, so it stays." : "";
    const tick = h("input", { key: `tick ${name}`, type: "checkbox", checked: listed || fixed, disabled: fixed, title, onchange });
    return h(
      listed || fixed ? "li" : "li.off",
      h("label.name", tick, h("span", h("b", name), " ", also(spellings))),
      h("span.count", count),
      listed ? toolsOf("rename", name, Object.keys(catalog.products).filter((other) => other !== name)) : h("span.tools"),
      quotes.length > 0 && h("div.quotes", quotes.map(({ text }) => h("q", { dir: "auto" }, marked(text, [name, ...spellings])))),
    );
  }

  function topicRow(name, count, topics) {
    const seeds = Object.hasOwn(catalog.topics, name) ? catalog.topics[name].filter((seed) => seed !== name) : [];
    return h("li", h("span.name", h("span", h("b", name), " ", also(seeds, 6))), h("span.count", count), toolsOf("rename_topic", name, topics.filter((other) => other !== name)));
  }

  function adder() {
    const input = h("input", { key: "add", required: true, placeholder: "Another rival, as reviewers write it", ariaLabel: "Another rival" });
    const onsubmit = attempt(() => {
      const [name, ...aliases] = input.value.split(/[,，、]/).map((each) => each.trim()).filter(Boolean);
      return name && change({ action: "add", name, aliases }, `“${ownerOf(name) ?? name}” is listed.`);
    });
    return h("form.adder", { onsubmit }, input, h("button.action", { key: "adder" }, "Add"), h("small", "Put its other spellings after commas."));
  }

  return { ownerOf, productRow, topicRow, adder };
}

function marked(text, names) {
  const escaped = names.toSorted((one, other) => other.length - one.length).map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(?<![a-z])(${escaped.join("|")})(?![a-z])`, "i"));
  return parts.map((part, place) => (place % 2 ? h("mark.mention", part) : part));
}
