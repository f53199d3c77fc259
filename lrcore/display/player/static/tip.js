// What the pointer is on: a row with its values and what each adds to its score, or a spot with its probabilities.
import { element } from "./dom.js";
import { likeliest, logLoss, softmax } from "./model.js";
import { cell, loss, signed } from "./numbers.js";

const MOST_LINES = 7;
const MOST_CLASSES = 3;
const DAY = 86_400_000; // milliseconds
const HEADROOM = 60; // pixels above the picture that it may cover
const GAP = 14; // pixels from the pointer

// Each column of the table with its value in this row, and the range of its terms.
function features(model, x) {
  let end = 0;
  const found = model.columns.map(({ name, levels, date }) => {
    const first = end;
    end += Math.max(1, levels.length - 1);
    let value = cell(model.value(x, first));
    if (levels.length) value = levels.find((_, place) => place && model.value(x, first + place - 1) > 0.5) ?? levels[0];
    if (date) value = new Date(Math.round(model.value(x, first) * DAY)).toJSON()?.slice(0, 10) ?? value;
    return { name, value, first, end };
  });
  return end < model.terms ? [...found, { name: "product terms", value: "", first: end, end: model.terms }] : found;
}

// Lines of a name, a value, and what it adds to the score of each of `classes`. They sum to the scores.
function contributions(model, frame, row, classes) {
  const x = model.row(row);
  const weights = classes.map((k) => model.weights(frame, k));
  const lines = features(model, x).map(({ name, value, first, end }) => {
    const adds = weights.map((w) => x.subarray(first, end).reduce((sum, term, j) => sum + w[first + j + 1] * term, 0));
    return { name, value, adds };
  });
  for (const word of model.present[row] ?? [])
    lines.push({ name: model.words[word], value: "1", adds: weights.map((w) => w[1 + model.terms + word]) });
  if (lines.length > MOST_LINES) {
    const size = ({ adds }) => Math.abs(adds[0] - (adds[1] ?? 0));
    const rest = lines.sort((a, b) => size(b) - size(a)).splice(MOST_LINES - 1);
    const adds = classes.map((_, place) => rest.reduce((sum, line) => sum + line.adds[place], 0));
    lines.push({ name: `${rest.length} others`, value: "", adds });
  }
  const name = model.centre.some(Boolean) ? "an average row" : "intercept";
  return [{ name, value: "", adds: weights.map((w) => w[0]) }, ...lines];
}

export class Tip {
  constructor(parent) {
    this.root = element(parent, "div", "lr-tip", { hidden: true });
  }

  hide() {
    this.root.hidden = true;
  }

  showSpot(scene, z, pointer) {
    this.#begin("Here");
    this.#finish(scene, z, pointer);
  }

  showRow(scene, model, frame, row, pointer) {
    const { id, test, label } = scene.rows;
    const [y, z] = [label[row], model.scoresOfRow(frame, row)];
    const name = id[row] < 0 ? "Your point" : `Row ${id[row] + 1} (${test[row] ? "test" : "train"})`;
    this.#begin(`${name}: ${scene.classes[y]}`);
    if (scene.messages) element(this.root, "p", "", { textContent: scene.messages[row], dir: "auto" });

    // Under softmax a score means something only beside its rival.
    const classes = model.classes === 2 ? [1] : [y, likeliest(z, y)];
    const table = element(this.root, "table");
    const write = (tag, ...texts) => {
      const line = element(table, "tr");
      for (const textContent of texts) element(line, tag, "", { textContent });
    };
    write("th", "", "value", ...classes.map((k) => (model.classes === 2 ? "adds" : scene.shortNames[k])));
    for (const line of contributions(model, frame, row, classes))
      write("td", line.name, line.value, ...line.adds.map((amount) => signed(amount)));
    write("th", "score", "", ...classes.map((k) => signed(z[k])));
    if (model.classes === 2) element(this.root, "div", "", { textContent: `log-loss = ${loss(logLoss(z[1], y))}` });
    this.#finish(scene, z, pointer);
  }

  #begin(title) {
    this.root.replaceChildren();
    element(this.root, "strong", "", { textContent: title });
  }

  #finish(scene, z, pointer) {
    const { root } = this;
    const p = softmax(z);
    for (const k of [...p.keys()].sort((a, b) => p[b] - p[a]).slice(0, MOST_CLASSES))
      element(root, "div", "", { textContent: `p(${scene.classes[k]}) = ${p[k].toFixed(3)}` });
    root.hidden = false;
    // Beside the pointer if there is room, otherwise above or below it.
    const [room, height] = [root.parentElement.clientWidth - root.offsetWidth, root.offsetHeight];
    const beside = [pointer.x + GAP, pointer.x - GAP - root.offsetWidth].find((left) => left >= 0 && left <= room);
    const lowest = Math.max(0, root.parentElement.clientHeight - height);
    let top = Math.min(pointer.y + GAP, lowest);
    if (beside === undefined)
      top = pointer.y > root.parentElement.clientHeight / 2 ? Math.max(-HEADROOM, pointer.y - GAP - height) : top;
    Object.assign(root.style, { left: `${beside ?? Math.max(0, room / 2)}px`, top: `${top}px` });
  }
}
