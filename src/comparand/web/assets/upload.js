// Choosing or dropping files, and sending them.

import { addressOf, h, plural, toast } from "./ui.js";

const LARGEST = 4 * 2 ** 30;

export function sizeOf(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3);
  return power ? `${(bytes / 1000 ** power).toPrecision(3)} ${" kMG"[power]}B` : plural(bytes, "byte");
}

// fetch cannot say how much of a request has been sent.
function send(run, file, sent) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `/api${addressOf(run)}/files/${encodeURIComponent(file.name)}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => sent(loaded);
    request.onload = () => (request.status === 200 ? resolve() : reject(new Error(request.response?.error ?? `${file.name} was refused.`)));
    request.onerror = () => reject(new Error(`${file.name} could not be sent. If it is a folder, drop the files in it.`));
    request.send(file);
  });
}

// Files may be dropped anywhere on the page. `runFor(files)` names their run, and `done(run, error)` follows.
export function dropZone({ title, compact, runFor, done }) {
  const input = h("input", { type: "file", multiple: true, hidden: true, onchange: () => take([...input.files]) });
  const [heading, bar] = [h("p.title", { role: "status" }, title), h("progress", { hidden: true, ariaLabel: "Upload" })];
  const choose = h(compact ? "button.action" : "button.action.primary", { key: "choose", onclick: () => input.click() }, "Choose files");
  const formats = h("small", "CSV, Excel, JSON, XML, Parquet or text, compressed or not, up to 4 GB each.");
  const zone = h(compact ? "div.drop.compact" : "div.drop", heading, choose, bar, !compact && formats, input);

  async function take(files) {
    input.value = "";
    if (!files.length || choose.hidden) return;
    const large = files.find((file) => file.size > LARGEST);
    if (large) return toast(`${large.name} is larger than 4 GB. Compress or split it, or use the command line.`, { failed: true });
    [choose.hidden, bar.hidden, bar.value, bar.max] = [true, false, 0, files.reduce((sum, file) => sum + file.size, 1)];
    let [run, before, failure] = [null, 0, null];
    try {
      run = await runFor(files);
      for (const file of files) {
        heading.textContent = `Copying ${file.name}`;
        await send(run, file, (bytes) => (bar.value = before + bytes)).catch((error) => (failure = error));
        before += file.size;
      }
    } catch (error) {
      failure = error;
    }
    [choose.hidden, bar.hidden, heading.textContent] = [false, true, title];
    if (failure) toast(failure.message, { failed: true });
    if (run) done(run, failure);
  }

  document.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  document.ondragleave = () => zone.classList.remove("over");
  document.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (zone.isConnected) take([...event.dataTransfer.files]);
  };
  return zone;
}
