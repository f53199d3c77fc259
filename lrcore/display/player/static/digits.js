// The digits as pictures, under the playhead: each digit's weights, the mistakes, and a pad to draw on.
import { element } from "./dom.js";
import { FULL_INK, Gallery, PIXELS } from "./images.js";
import { likeliest, unpack } from "./model.js";
import { number } from "./numbers.js";
import { Pad } from "./pad.js";

const DIGITS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const MOST_MISTAKES = 20;
const FOR_AND_AGAINST = ["#e8650a", "#1f83c9"];
const OUTLIERS = 0.02; // the share of weights beyond the colour scale's ends; a lone huge one would pale the rest

export class Digits {
  // The weights go among the `timelines`, and a button that leads to the pad among the `menus`.
  constructor(parent, timelines, menus) {
    this.root = element(parent, "div", "lr-digits");
    this.pad = new Pad(this.root);
    this.mistakes = new Gallery(this.root, "lr-misread", MOST_MISTAKES);
    this.weights = new Gallery(timelines, "lr-weights", DIGITS.length);
    const onclick = () => this.pad.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
    this.button = element(menus, "button", "lr-to-pad", { textContent: "Draw a digit ↓", onclick });
  }

  show({ features, factors, sources, deviations, images, labels, part }, model, frames, ink) {
    Object.assign(this, { features, deviations, part, model, ink, misread: null });
    // `factors` has each one's value at every amount of ink in its pixel, which is among the `sources`.
    const termsOf = (pixels) => model.withProducts(factors.map((byInk, j) => byInk[pixels[sources[j]]]));
    const bytes = unpack(images, Uint8Array);
    this.rows = labels.map((label, row) => {
      const pixels = bytes.subarray(row * PIXELS, (row + 1) * PIXELS);
      return { label, pixels, x: termsOf(pixels) };
    });
    this.limit = Math.max(...Array.from({ length: frames }, (_, frame) => this.#largeEffect(frame))) || 1;
    this.pad.show(model, features, termsOf, ink);
  }

  draw(frame) {
    this.#drawWeights(frame);
    this.#drawMistakes(frame);
    this.pad.draw(frame);
  }

  destroy() {
    for (const part of [this.pad, this.mistakes.panel, this.weights.panel]) part.destroy();
    this.button.remove();
    this.root.remove();
  }

  // What one standard deviation more ink in each pixel adds to a score, which means the same under any scaling.
  // Per unit of ink, the border pixels that are hardly ever inked would outshine those that decide.
  #effects(frame, digit) {
    const w = this.model.weights(frame, digit);
    return this.deviations.map((deviation, j) => w[j + 1] * deviation);
  }

  #largeEffect(frame) {
    const effects = DIGITS.flatMap((digit) => this.#effects(frame, digit));
    const sizes = new Float64Array(effects).map(Math.abs).sort();
    return sizes[Math.floor((1 - OUTLIERS) * sizes.length)] || 0;
  }

  #drawWeights(frame) {
    const { features, limit, ink } = this;
    const images = DIGITS.map((digit) => {
      const shades = new Array(PIXELS).fill(null);
      for (const [j, effect] of this.#effects(frame, digit).entries()) shades[features[j]] = effect / limit;
      return { label: digit, shades };
    });
    const end = number(limit, 2);
    const unit = "per standard deviation of a pixel's ink";
    this.weights.show({
      title: "Each digit's weights",
      note: this.model.terms > features.length ? `${unit}; further terms are not shown` : unit,
      description: "An image for each digit: orange where ink raises its score, blue where ink lowers it",
      key: { low: `against ≤ −${end}`, high: `≥ ${end} for`, unused: features.length < PIXELS ? "· unused" : "" },
      colours: FOR_AND_AGAINST,
      images,
      ink,
    });
  }

  // In the rows' own order, so that an image stays in view for as long as it is misread.
  #drawMistakes(frame) {
    const { model, rows, part, ink } = this;
    const z = new Float64Array(DIGITS.length);
    for (const row of rows) row.guess = likeliest(model.scores(frame, row.x, [], z));
    const misread = rows.map(({ guess }) => guess).join("");
    if (misread === this.misread) return; // as in most frames
    this.misread = misread;
    const wrong = rows.filter(({ label, guess }) => guess !== label);
    const images = wrong.slice(0, MOST_MISTAKES).map(({ label, guess, pixels }) => ({
      label: `${label} as ${guess}`,
      shades: Array.from(pixels, (count) => count / FULL_INK),
    }));
    const [count, total] = [wrong.length, rows.length].map((amount) => amount.toLocaleString("en"));
    this.mistakes.show({
      title: `Misread: ${count} of ${total} ${part} images`,
      note: wrong.length > images.length ? `the first ${images.length}` : "",
      description: `True digit as predicted digit: ${images.map(({ label }) => label).join(", ") || "no mistakes"}`,
      colours: [ink],
      images,
      ink,
    });
  }
}
