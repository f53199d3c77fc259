// Makes the file of a chart or of a panel, as it looks at this moment.
import { savedCaption } from "./legend.js";
import { printable, Sheet, shape } from "./sheet.js";

const SLIDE = 1920; // pixels across, at least
const VEIL = 0.78; // the opacity of .lr-veil

const densityFor = (sheet) => Math.max(2, SLIDE / sheet.width);
const stacking = (node) => Number.parseInt(getComputedStyle(node).zIndex, 10) || 0;

export const canvasesOf = (chart) =>
  [...chart.frame.querySelectorAll(":scope > canvas")].filter(
    (canvas) => canvas.width && canvas.offsetWidth && getComputedStyle(canvas).visibility === "visible",
  );

export async function chartAsSvg(chart) {
  const sheet = sheetOf(chart);
  return new Blob([await sheet.svg(await plotOf(chart, sheet), sheet.paper)], { type: "image/svg+xml" });
}

export async function chartAsPng(chart) {
  const sheet = sheetOf(chart);
  // The canvases are copied before anything is awaited, since the run may be playing.
  const layers = chart.atDensity(densityFor(sheet), () => {
    const canvases = canvasesOf(chart);
    return [...chart.frame.children]
      .filter((node) => node === chart.plot || canvases.includes(node))
      .sort((a, b) => stacking(a) - stacking(b))
      .map((node) => (node === chart.plot ? null : layerOf(node, boxWithin(chart.frame, node))));
  });
  const drawing = await drawingOf(sheet, await plotOf(chart, sheet));
  return png(
    sheet,
    layers.map((layer) => layer ?? drawing),
  );
}

export async function panelAsPng(panel) {
  const { root, title, canvas } = panel;
  const { clientWidth: width, clientHeight: height } = canvas;
  const sheet = new Sheet(getComputedStyle(root), { title, keys: [], width, height });
  panel.layOut(densityFor(sheet));
  const layer = layerOf(canvas, [0, 0, width, height]);
  panel.layOut();
  return png(sheet, [layer, await drawingOf(sheet)]);
}

function sheetOf({ root, figure, width, height }) {
  return new Sheet(getComputedStyle(root), { ...savedCaption(figure), width, height });
}

function boxWithin(frame, node) {
  const [outer, inner] = [frame.getBoundingClientRect(), node.getBoundingClientRect()];
  return [inner.left - outer.left, inner.top - outer.top, inner.width, inner.height];
}

// What Plotly draws, and the veil over what the playhead has not reached.
async function plotOf(chart, sheet) {
  const { plot, width, height, figure } = chart;
  const veil = veilOf(chart.frame, sheet);
  if (figure.layout.scene) {
    const href = await Plotly.toImage(plot, { format: "png", width, height, scale: densityFor(sheet) });
    return shape(null, "image", { href, width, height });
  }
  const text = await Plotly.toImage(plot, { format: "svg", width, height, imageDataOnly: true });
  const svg = new DOMParser().parseFromString(printable(text), "image/svg+xml").documentElement;
  svg.setAttribute("overflow", "visible");
  svg.append(veil);
  return svg;
}

function veilOf(frame, sheet) {
  const group = shape(null, "g");
  for (const veil of frame.querySelectorAll(".lr-veil")) {
    const [x, y, , height] = boxWithin(frame, veil);
    const [left, , across] = boxWithin(frame, veil.parentElement);
    const width = left + across - x;
    if (width < 1) continue;
    shape(group, "rect", { x, y, width, height, fill: sheet.paper, opacity: VEIL });
    shape(group, "rect", { x, y, width: 2, height, fill: getComputedStyle(veil).borderLeftColor });
  }
  return group;
}

// A layer is a function that paints itself, with the picture's corner as the origin.
function layerOf(canvas, box) {
  const copy = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
  copy.getContext("2d").drawImage(canvas, 0, 0);
  const { opacity, outlineStyle, outlineColor } = getComputedStyle(canvas);
  return (pen) => {
    pen.globalAlpha = opacity;
    pen.drawImage(copy, ...box);
    if (outlineStyle === "solid") Object.assign(pen, { strokeStyle: outlineColor }).strokeRect(...box);
  };
}

async function drawingOf(sheet, plot) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(await sheet.svg(plot))}`;
  await image.decode();
  return (pen) => pen.drawImage(image, -sheet.corner.left, -sheet.corner.top, sheet.width, sheet.height);
}

function png(sheet, layers) {
  const density = densityFor(sheet);
  const [width, height] = [sheet.width, sheet.height].map((length) => Math.round(length * density));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = sheet.paper;
  pen.fillRect(0, 0, width, height);
  pen.scale(density, density);
  pen.translate(sheet.corner.left, sheet.corner.top);
  for (const paint of layers) {
    pen.save();
    paint(pen);
    pen.restore();
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}
