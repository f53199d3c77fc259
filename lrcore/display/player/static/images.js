// 8 × 8 images on a canvas: one alone, or a gallery of them with a label over each.
import { Panel } from "./panel.js";

export const PIXELS = 64;
export const FULL_INK = 16;
const ACROSS = 8;
const PAPER = "rgba(138, 148, 158, 0.14)"; // shows on a light and on a dark page
const UNUSED = "#8a949e";
const LINE = 1.35; // a label's height, in font sizes
const GAP = 0.45; // between images, in font sizes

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
    this.panel = new Panel(parent, `lr-gallery ${className}`, () => {
      this.lettering = null;
      this.#paint();
    });
  }

  // Each image is { label, shades }. A `key` names the colour scale: { low, high, unused }.
  show({ title, note, description, images, colours, ink, key }) {
    Object.assign(this, { images, colours, ink, key });
    this.panel.caption(title, note, description);
    this.#paint();
  }

  #paint() {
    const { images, key, ink } = this;
    const { pen, canvas, em } = this.panel;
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
    const { places } = this;
    const { canvas, em } = this.panel;
    const grids = [places, places / 2, places / 4].filter(Number.isInteger).map((columns) => {
      const widest = (canvas.width - (columns - 1) * GAP * em) / columns;
      const side = Math.floor(Math.min(widest, room / (places / columns) - (LINE + GAP) * em));
      return { columns, side, width: (canvas.width - side) / (columns - 1), height: side + (LINE + GAP) * em };
    });
    return grids.reduce((best, grid) => (grid.side > best.side ? grid : best));
  }

  #paintKey(middle) {
    const { key, colours } = this;
    const { pen, em } = this.panel;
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
