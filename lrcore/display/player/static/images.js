// 8 × 8 images on a canvas: one alone, or a gallery of them with a label over each.
import { element, setText } from "./dom.js";
import { offerCanvas } from "./save.js";

export const PIXELS = 64;
export const FULL_INK = 16;
const ACROSS = 8;
const PAPER = "rgba(138, 148, 158, 0.14)"; // shows on a light and on a dark page
const UNUSED = "#8a949e";
const LINE = 1.35; // a label's height, in font sizes
const GAP = 0.45; // between images, in font sizes

// Sizes the canvas to its box, which clears it. The pen then counts in device pixels, so that edges are sharp.
export function penOf(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  return canvas.getContext("2d");
}

// `shades` run from -1 to 1, and `colours` are for above and below 0. A pixel without a shade gets a dot.
export function paintImage(pen, shades, colours, left, top, side) {
  const edge = (place) => Math.round((place * side) / ACROSS);
  pen.clearRect(left, top, side, side);
  pen.fillStyle = PAPER;
  pen.fillRect(left, top, side, side);
  for (const [pixel, shade] of shades.entries()) {
    if (shade === 0) continue;
    const [column, row] = [pixel % ACROSS, Math.floor(pixel / ACROSS)];
    const [x, y] = [left + edge(column), top + edge(row)];
    if (shade === null) {
      pen.globalAlpha = 1;
      pen.fillStyle = UNUSED;
      pen.fillRect(x + edge(0.375), y + edge(0.375), edge(0.25), edge(0.25));
    } else {
      pen.globalAlpha = Math.min(1, Math.abs(shade));
      pen.fillStyle = colours[shade > 0 ? 0 : 1];
      pen.fillRect(x, y, edge(column + 1) - edge(column), edge(row + 1) - edge(row));
    }
  }
  pen.globalAlpha = 1;
}

export class Gallery {
  // There is room for `places` images, in as many rows as makes them largest.
  constructor(parent, className, places) {
    this.places = places;
    this.root = element(parent, "figure", `lr-chart lr-gallery ${className}`);
    const caption = element(this.root, "figcaption");
    this.heading = element(caption, "strong");
    this.note = element(caption, "span");
    this.canvas = element(element(this.root, "div", "lr-frame"), "canvas", "", { role: "img" });
    offerCanvas(this.root, () => ({ title: this.title, canvas: this.canvas }));
    this.observer = new ResizeObserver(() => this.#layOut());
    this.observer.observe(this.canvas);
  }

  // Each image is { label, shades }. A `key` names the colour scale: { low, high, unused }.
  show({ title, note, description, images, colours, ink, key }) {
    Object.assign(this, { images, colours, ink, key });
    this.title = note ? `${title} (${note})` : title;
    setText(this.heading, title);
    setText(this.note, note);
    this.canvas.ariaLabel = description;
    this.#paint();
  }

  destroy() {
    this.observer.disconnect();
    this.root.remove();
  }

  #layOut() {
    const { fontSize, fontFamily } = getComputedStyle(this.canvas);
    this.em = Number.parseFloat(fontSize) * devicePixelRatio;
    this.pen = penOf(this.canvas);
    this.lettering = null;
    Object.assign(this.pen, { font: `${this.em}px ${fontFamily}`, textBaseline: "middle" });
    this.#paint();
  }

  #paint() {
    const { pen, canvas, em, images, key, ink } = this;
    if (!pen || !images) return;
    const { columns, side, width, height } = this.#grid(canvas.height - (key ? LINE * em : 0));
    if (side <= 0) return;
    // Text is slow to draw, so it stays for as long as it is true.
    const lettering = JSON.stringify([images.map(({ label }) => label), key, ink]);
    const isNew = lettering !== this.lettering;
    this.lettering = lettering;
    if (isNew) pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const [place, { label, shades }] of images.entries()) {
      const [left, top] = [(place % columns) * width, Math.floor(place / columns) * height];
      paintImage(pen, shades, this.colours, Math.round(left), Math.round(top + LINE * em), side);
      Object.assign(pen, { fillStyle: ink, textAlign: "center" });
      if (isNew) pen.fillText(label, left + side / 2, top + (LINE * em) / 2, side);
    }
    if (isNew && key) this.#paintKey((this.places / columns) * height + (LINE * em) / 2);
  }

  #grid(room) {
    const { places, canvas, em } = this;
    const grids = [places, places / 2, places / 4].filter(Number.isInteger).map((columns) => {
      const widest = (canvas.width - (columns - 1) * GAP * em) / columns;
      const side = Math.floor(Math.min(widest, room / (places / columns) - (LINE + GAP) * em));
      return { columns, side, width: (canvas.width - side) / (columns - 1), height: side + (LINE + GAP) * em };
    });
    return grids.reduce((best, grid) => (grid.side > best.side ? grid : best));
  }

  #paintKey(middle) {
    const { pen, em, key, colours } = this;
    const write = (text, left) => {
      Object.assign(pen, { fillStyle: this.ink, textAlign: "left" }).fillText(text, left, middle);
      return left + pen.measureText(text).width + GAP * em;
    };
    const left = write(key.low, 0);
    const bar = [left, middle - 0.35 * em, 4 * em, 0.7 * em];
    const scale = pen.createLinearGradient(left, 0, left + bar[2], 0);
    scale.addColorStop(0, colours[1]);
    scale.addColorStop(0.5, `${colours[1]}00`);
    scale.addColorStop(0.5, `${colours[0]}00`);
    scale.addColorStop(1, colours[0]);
    for (const fillStyle of [PAPER, scale]) Object.assign(pen, { fillStyle }).fillRect(...bar);
    write(key.unused, write(key.high, left + bar[2] + GAP * em) + GAP * em);
  }
}
