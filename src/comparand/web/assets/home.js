// The start page: a new run, and the earlier ones.

import { addressOf, api, attempt, confirmed, draw, h, plural } from "./ui.js";
import { dropZone } from "./upload.js";

const STEPS = { files: "Check the columns", rivals: "Confirm the rivals", analysis: "Paused", opinion: "Second opinion not finished" };
const list = h("div.runs");
let timer;

function stateOf({ progress, problem, step, finished, waiting }) {
  if (progress) return h("span.state.busy", progress.total ? `Working, ${Math.floor((100 * progress.done) / progress.total)}%` : "Working");
  if (problem) return h("span.state.failed", "Stopped by a problem");
  if (step === "files" && finished) return waiting.length > 0 && h("span.state", "Files wait to be added");
  if (step) return h("span.state", STEPS[step]);
  return !finished && h("span.state", "Unfinished, on the command line");
}

function rowOf(run) {
  const files = run.finished ? run.sources : run.waiting;
  const facts = [run.records !== null && plural(run.records, "row"), files.length > 2 ? plural(files.length, "file") : files.join(", ")];
  const remove = attempt(async () => {
    const detail = "Its report, verdicts and catalog are deleted for good. Your original files, and its corrections.csv, stay.";
    if (!(await confirmed(`Delete “${run.name}”?`, detail, "Delete"))) return;
    await api("DELETE", addressOf(run.name));
    await showRuns();
  });
  return h(
    "li",
    h("a", { key: run.name, href: addressOf(run.name) + (run.finished ? "/report" : "") }, h("b", run.name), h("small", facts.filter(Boolean).join(" · "))),
    stateOf(run),
    h("time", new Date(run.modified).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })),
    h("button.tool", { key: `delete ${run.name}`, ariaLabel: `Delete ${run.name}`, onclick: remove }, "Delete"),
  );
}

async function showRuns() {
  const runs = await api("GET", "/runs");
  draw(list, runs.length > 0 && [h("h2", "Your runs"), h("ul", runs.map(rowOf))]);
  clearTimeout(timer);
  if (runs.some((run) => run.progress)) timer = setTimeout(attempt(showRuns), 2000);
}

const create = async (run) => (await api("POST", "/runs", run)).name;
const open = (name) => location.assign(addressOf(name));

// The key has become a cookie, and should not stay in the address bar.
history.replaceState(null, "", "/");
draw(
  document.getElementById("screen"),
  h("h1", "Who are we compared with, and who wins?"),
  h("p.lead", "Give comparand an export of reviews. It finds your rivals, who wins, why, and who said so. It runs on this computer."),
  dropZone({
    title: "Drop review files here",
    runFor: ([first]) => create({ name: first.name.replace(/(\.\w{2,7}){1,2}$/, "").slice(0, 100).trim() || "reviews" }),
    done: (name, failure) => (failure ? showRuns() : open(name)),
  }),
  h("p.aside", "No file at hand? ", h("button.link", { onclick: attempt(async () => open(await create({ name: "example", example: true }))) }, "Try the example"), ", invented reviews of two note-taking apps."),
  list,
);
addEventListener("pageshow", attempt(showRuns));
