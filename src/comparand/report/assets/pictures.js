// A chart as a PNG picture. The browser lays out a copy of it, light and at one width, which is painted onto a canvas.

const PICTURE_SCALE = 2;

function addPictureTools(figure) {
  const copy = tool("Copy picture", async () => {
    // Safari lets only the click itself write to the clipboard, so the picture goes in as a promise.
    await navigator.clipboard.write([new ClipboardItem({ "image/png": pictureOf(figure) })]);
    return "Copied";
  });
  const save = tool("Save picture", async () => {
    const link = element("a");
    const name = `${figure.closest("article").dataset.name} ${figure.querySelector("h3").firstChild.textContent}`;
    link.download = `${name.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-")}.png`;
    link.href = URL.createObjectURL(await pictureOf(figure));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
  figure.querySelector("figcaption").append(element("span", "tools", copy, save));
}

function pictureOf(figure) {
  const copy = figure.cloneNode(true);
  for (const extra of copy.querySelectorAll(".tools, .voices")) extra.remove();
  const stage = element("div", "picture", copy, element("p", "note basis", figure.closest("article").dataset.basis));
  document.body.append(stage);
  const frame = stage.getBoundingClientRect();
  const canvas = element("canvas");
  [canvas.width, canvas.height] = [frame.width * PICTURE_SCALE, frame.height * PICTURE_SCALE];
  const pen = canvas.getContext("2d");
  pen.scale(PICTURE_SCALE, PICTURE_SCALE);
  pen.translate(-frame.x, -frame.y);
  paint(stage, pen);
  stage.remove();
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function paint(node, pen) {
  const style = getComputedStyle(node);
  if (style.display === "none" || style.clipPath !== "none") return;
  pen.save();
  pen.globalAlpha *= style.opacity;
  if (node instanceof SVGGeometryElement) paintShape(node, style, pen);
  else paintBox(node, style, pen);
  for (const child of node.childNodes) {
    if (child instanceof Text) paintText(child, style, pen);
    else paint(child, pen);
  }
  pen.restore();
}

function paintBox(node, style, pen) {
  const { x, y, width, height, right, bottom } = node.getBoundingClientRect();
  pen.fillStyle = style.backgroundColor;
  pen.beginPath();
  pen.roundRect(x, y, width, height, parseFloat(style.borderTopLeftRadius));
  pen.fill();
  const sides = { Top: [x, y, right, y], Bottom: [x, bottom, right, bottom], Left: [x, y, x, bottom] };
  for (const [side, ends] of Object.entries(sides)) {
    if (!parseFloat(style[`border${side}Width`])) continue;
    pen.setLineDash(style[`border${side}Style`] === "dashed" ? [3, 3] : []);
    paintLine(ends, style[`border${side}Color`], pen);
  }
  pen.setLineDash([]);
}

// The charts use only lines, rectangles and circles, and no transforms.
function paintShape(node, style, pen) {
  const origin = node.ownerSVGElement.getBoundingClientRect();
  const box = node.getBBox();
  const [x, y] = [origin.x + box.x, origin.y + box.y];
  if (node instanceof SVGLineElement) return paintLine([x, y, x + box.width, y + box.height], style.stroke, pen);
  pen.fillStyle = style.fill;
  pen.beginPath();
  pen.roundRect(x, y, box.width, box.height, (node.r ?? node.rx).baseVal.value);
  pen.fill();
}

function paintLine([x1, y1, x2, y2], colour, pen) {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
  pen.stroke();
}

// Character by character, each where the browser put it, so that line breaks and tabular figures carry over.
// Scripts whose letters join go word by word.
function paintText(node, style, pen) {
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.fillStyle = node.parentNode instanceof SVGElement ? style.fill : style.color;
  pen.textAlign = "center";
  const granularity = /[\u0590-\u0fff]/.test(node.data) ? "word" : "grapheme";
  const range = new Range();
  for (const { segment, index } of new Intl.Segmenter("en", { granularity }).segment(node.data)) {
    if (!segment.trim()) continue;
    range.setStart(node, index);
    range.setEnd(node, index + segment.length);
    const box = Array.from(range.getClientRects()).at(-1);
    if (box) pen.fillText(segment, box.x + box.width / 2, box.y + pen.measureText(segment).fontBoundingBoxAscent);
  }
}
