// The way from files to a report. The server keeps the step, so the page can be closed at any point.

import { filesScreen } from "./files.js";
import { opinionScreen } from "./opinion.js";
import { rivalsScreen } from "./rivals.js";
import { api, attempt, confirmed, draw, h, inPageTerms, number, problemOf, runAddress, runName } from "./ui.js";

const screen = document.getElementById("screen");
const STEPS = { files: "Columns", rivals: "Rivals", analysis: "Analysis" };
const WORKING = { rivals: "Looking for your rivals", analysis: "Reading the reviews", opinion: "Getting a second opinion" };
const wantsOpinion = location.pathname === `${runAddress}/second-opinion`;
const POLL_MILLISECONDS = 500;
// `wentBack` is an earlier step than the server's that the user has returned to.
let [wentBack, shown, timer, turn] = [null, null, null, 0];
// Whether the report is to be opened as soon as no work is left.
let awaited = location.search === "?analysis";

const button = (kind, label, act) => h(`button.action${kind}`, { key: label, onclick: attempt(act) }, label);
const goBack = (step) => () => ((wentBack = step), refresh());
const post = (path, body) => async () => {
  await api("POST", `${runAddress}/${path}`, body);
  [wentBack, awaited] = [null, true];
  await refresh();
};

function timeLeft(seconds) {
  if (seconds === null) return null;
  if (seconds < 55) return `about ${Math.max(5 * Math.round(seconds / 5), 5)} seconds left`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `about ${minutes} minute${minutes === 1 ? "" : "s"} left` : `about ${number(Math.round(minutes / 6) / 10)} hours left`;
}

// It is drawn once and then updated, so that a click on its button is never lost to a redraw.
function workingScreen({ step, llm }) {
  return [
    h("h1", step === "opinion" && !llm.allowed ? "Counting what would be sent" : WORKING[step]),
    h("p.lead", "You can close this tab. The work goes on as long as comparand is running."),
    h("div.panel.working", h("p", h("b", { id: "doing", role: "status" }), h("span", { id: "left" })), h("progress", { id: "headway", ariaLabel: "Progress" })),
    h("footer.next", button("", step === "rivals" ? "Cancel" : "Pause", post("cancel"))),
  ];
}

function showHeadway({ step, done, total, seconds_left }) {
  const [doing, left, bar] = ["doing", "left", "headway"].map((id) => document.getElementById(id));
  const percent = total && `${Math.floor((100 * done) / total)}%`;
  if (doing.textContent !== step) doing.textContent = step;
  left.textContent = [percent, timeLeft(seconds_left)].filter(Boolean).join(" · ");
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  document.title = `${percent ? `${percent} · ` : ""}${runName} · comparand`;
}

function stoppedScreen({ step, problem, finished }, proposal) {
  const discard = async () => {
    if (!(await confirmed("Give up this analysis?", "The report stays as it was before.", "Give it up"))) return;
    await api("DELETE", `${runAddress}/files`);
    location.assign(`${runAddress}/report`);
  };
  return [
    h("h1", problem ? "That did not work" : "Paused"),
    problem
      ? problemOf(inPageTerms(problem.error, problem.option).replace(/ below\.$/, " under Columns."))
      : h("p.lead", step === "analysis" ? "What was analysed is kept, and is not done again." : "The search for rivals has not ended."),
    h(
      "footer.next",
      finished && button("", "Give it up", discard),
      proposal && button("", "Back to the rivals", goBack("rivals")),
      button("", "Back to the columns", goBack("files")),
      button(".primary", problem ? "Try again" : "Resume", post(step === "rivals" ? "discovery" : "analysis")),
    ),
  ];
}

function elsewhereScreen() {
  return [
    h("h1", "This run is not finished"),
    h("p.lead", "It was started on the command line. If that has stopped, the same command resumes it."),
    h("footer.next", button("", "Look again", async () => location.assign(`${runAddress}/report`))),
  ];
}

async function screenFor(status, step) {
  if (!status.step && !status.finished) return elsewhereScreen();
  if (status.progress) return workingScreen(status);
  if (step === "opinion") return opinionScreen(status, { refresh, ask: (llm) => post("second-opinion", llm)() });
  const proposal = status.step && (await api("GET", `${runAddress}/discovery`));
  const [discover, analyse] = [post("discovery"), post("analysis")];
  if (step === "files") {
    const next = status.finished ? button(".primary", "Add to the report", analyse) : button(".primary", "Find the rivals", proposal ? goBack("rivals") : discover);
    return filesScreen(status, { refresh, next });
  }
  if (step !== "rivals" || !proposal) return stoppedScreen(status, proposal);
  return rivalsScreen(status, { refresh, discover, back: button("", "Back", goBack("files")), next: button(".primary", "Analyse the reviews", analyse) });
}

async function show() {
  clearTimeout(timer);
  const [mine, status] = [++turn, await api("GET", runAddress)];
  // The plan goes a moment before its job does.
  if (status.progress && !status.step) return (timer = setTimeout(refresh, POLL_MILLISECONDS));
  if (status.finished && !status.step && awaited) return location.replace(`${runAddress}/report`);
  if (status.step === "opinion" && status.progress && !wantsOpinion) return location.replace(`${runAddress}/second-opinion`);
  awaited = Boolean(status.progress);
  const resting = wantsOpinion ? "opinion" : wentBack || (status.step !== "opinion" && status.step) || "files";
  const step = status.progress ? status.step : resting;
  const now = status.progress ? `${step}, working` : step;
  const content = (now !== shown || !status.progress) && (await screenFor(status, step));
  if (mine !== turn) return;
  if (content) {
    const steps = Object.entries(STEPS).map(([key, label]) => h("li", { ariaCurrent: key === step ? "step" : null }, label));
    draw(screen, status.step && !status.finished && h("ol.steps", steps), content);
    document.title = `${runName} · comparand`;
  }
  if (now !== shown) {
    Object.assign(screen.querySelector("h1"), { tabIndex: -1 }).focus();
    scrollTo(0, 0);
  }
  shown = now;
  if (!status.progress) return;
  showHeadway(status.progress);
  timer = setTimeout(refresh, POLL_MILLISECONDS);
}

function refresh() {
  return show().catch((error) => {
    shown = null;
    draw(screen, h("h1", "This cannot be shown"), problemOf(error.message), h("footer.next", button("", "Try again", refresh)));
  });
}

refresh();
