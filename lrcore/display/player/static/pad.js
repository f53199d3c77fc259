// A pad to draw a digit on, the image that the model is given, and its ten probabilities.
import { pixelsOf } from "./bitmap.js";
import { element, setText } from "./dom.js";
import { FULL_INK, PIXELS, paintImage } from "./images.js";
import { likeliest, softmax } from "./model.js";
import { penOf } from "./panel.js";

const PEN_WIDTH = 0.045; // lengths are shares of the pad's side
const LEAST_MOVE = 0.008;

export class Pad {
  constructor(parent) {
    Object.assign(this, { strokes: [], pixels: null, pointer: null });
    this.root = element(parent, "figure", "lr-chart lr-pad");
    const caption = element(this.root, "figcaption");
    element(caption, "strong", "", { textContent: "Draw a digit" });
    this.verdict = element(caption, "span");
    const parts = element(this.root, "div", "lr-pad-parts");
    this.paper = element(parts, "canvas", "lr-paper", { role: "img", ariaLabel: "A pad to draw a digit on" });
    const side = element(parts, "div", "lr-seen", { textContent: "The model sees" });
    this.seen = element(side, "canvas", "", { role: "img", ariaLabel: "The drawing as 8 × 8 pixels" });
    const clear = () => this.#clear(); // after a quick stroke, a tap makes no click
    element(side, "button", "", { textContent: "Clear", onclick: clear, onpointerup: clear });
    const list = element(parts, "div", "lr-chances");
    this.chances = Array.from({ length: 10 }, (_, digit) => {
      const row = element(list, "label", "", { textContent: digit });
      return { row, bar: element(row, "progress", "", { value: 0 }), text: element(row, "span") };
    });
    this.paper.onpointerdown = (event) => this.#begin(event);
    this.paper.onpointermove = (event) => this.#extend(event);
    this.paper.onlostpointercapture = ({ pointerId }) => {
      if (pointerId === this.pointer) this.pointer = null;
    };
    this.observer = new ResizeObserver(() => this.#paint());
    this.observer.observe(this.paper);
  }

  // `features` are the pixels that the model reads, and `termsOf` makes its terms from all pixels.
  show(model, features, termsOf, ink) {
    Object.assign(this, { model, features, termsOf, ink });
    this.#paint();
  }

  draw(frame) {
    this.frame = frame;
    const { model, pixels } = this;
    const p = pixels && softmax(model.scores(frame, this.termsOf(pixels)));
    const isUndecided = !p || p.every((chance) => chance === p[0]);
    const best = isUndecided ? null : likeliest(p);
    for (const [digit, { row, bar, text }] of this.chances.entries()) {
      bar.value = p?.[digit] || 0;
      setText(text, p ? `${Math.round(100 * bar.value)}%` : "");
      row.classList.toggle("lr-likeliest", digit === best);
    }
    if (!p) setText(this.verdict, "with a mouse or a finger");
    else if (isUndecided) setText(this.verdict, "At this step, all ten are tied");
    else setText(this.verdict, `At this step, the model reads ${best}`);
  }

  destroy() {
    this.observer.disconnect();
    this.root.remove();
  }

  #begin(event) {
    if (event.button !== 0 || this.pointer !== null) return;
    this.pointer = event.pointerId;
    this.paper.setPointerCapture(event.pointerId);
    this.strokes.push([this.#pointOf(event)]);
    this.#read();
  }

  #extend(event) {
    if (event.pointerId !== this.pointer) return;
    const stroke = this.strokes.at(-1);
    const [[x, y], [lastX, lastY]] = [this.#pointOf(event), stroke.at(-1)];
    if (Math.hypot(x - lastX, y - lastY) < LEAST_MOVE) return;
    stroke.push([x, y]);
    this.#read();
  }

  // A stroke that leaves the pad runs along its edge, so the model reads nothing that is out of sight.
  #pointOf({ clientX, clientY }) {
    const { left, top, width } = this.paper.getBoundingClientRect();
    return [clientX - left, clientY - top].map((length) => Math.max(0, Math.min(1, length / width)));
  }

  #clear() {
    Object.assign(this, { strokes: [], pointer: null });
    this.#read();
  }

  #read() {
    this.pixels = this.strokes.length ? pixelsOf(this.strokes) : null;
    this.seen.dataset.pixels = this.pixels ?? "";
    this.#paint();
    this.draw(this.frame);
  }

  #paint() {
    const { paper, seen, ink } = this;
    const pen = penOf(paper);
    pen.scale(paper.width, paper.width);
    Object.assign(pen, { strokeStyle: ink, lineWidth: PEN_WIDTH, lineCap: "round", lineJoin: "round" });
    for (const stroke of this.strokes) {
      pen.moveTo(stroke[0][0] - 1e-4, stroke[0][1]); // a line of no length is not drawn, and a dot must be
      for (const point of stroke) pen.lineTo(...point);
    }
    pen.stroke();
    const shades = new Array(PIXELS).fill(null);
    for (const pixel of this.features) shades[pixel] = (this.pixels?.[pixel] ?? 0) / FULL_INK;
    paintImage(penOf(seen), shades, [ink], 0, 0, seen.width);
  }
}
