// What the pointer is on: a row with its values and what each adds to its score, or a spot with its probabilities.
import { element } from "./dom.js";
import { likeliest, logLoss, softmax } from "./model.js";
import { cell, loss, signed } from "./numbers.js";

const MOST_LINES = 7;
const MOST_CLASSES = 3;
const DAY = 86_400_000; // milliseconds
const HEADROOM = 60; // pixels above the picture that it may cover
const GAP = 14; // pixels from the pointer

// A column's value in the row with the terms x.
function shownValue(model, x, { levels, log, date, terms }) {
  if (levels.length) return levels[1 + terms.findIndex((j) => model.value(x, j) > 0.5)];
  const value = log ? Math.exp(model.value(x, terms[0])) : model.value(x, terms[0]);
  return (date && new Date(Math.round(value * DAY)).toJSON()?.slice(0, 10)) || cell(value);
}

// Lines of a name, a value, and what it adds to the score of each of `classes`. They sum to the scores.
function contributions(model, frame, row, classes) {
  const x = model.row(row);
  const weights = classes.map((k) => model.weights(frame, k));
  const line = ({ name, terms }, value) => {
    const adds = weights.map((w) => terms.reduce((sum, j) => sum + w[j + 1] * x[j], 0));
    return { name, value, adds };
  };
  const lines = [
    ...model.columns.map((column) => line(column, shownValue(model, x, column))),
    ...model.productGroups.map((group) => line(group, "")),
  ];
  for (const word of model.present[row] ?? [])
    lines.push({ name: model.words[word], value: "1", adds: weights.map((w) => w[1 + model.terms + word]) });
  if (lines.length > MOST_LINES) {
    const size = ({ adds }) => Math.abs(adds[0] - (adds[1] ?? 0));
    const rest = lines.sort((a, b) => size(b) - size(a)).splice(MOST_LINES - 1);
    const adds = classes.map((_, place) => rest.reduce((sum, other) => sum + other.adds[place], 0));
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
    const { id, test, label, count } = scene.rows;
    const [y, z] = [label[row], model.scoresOfRow(frame, row)];
    const name = id[row] < 0 ? "Your point" : `Row ${id[row] + 1} (${test[row] ? "test" : "train"})`;
    this.#begin(`${name}: ${scene.classes[y]}`);
    const several = count?.[row] > 1;
    const cases = several ? `${count[row].toLocaleString("en")} cases` : "1 case";
    if (count) element(this.root, "div", "", { textContent: cases });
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
    if (model.classes === 2)
      element(this.root, "div", "", {
        textContent: `log-loss = ${loss(logLoss(z[1], y))}${several ? " for each case" : ""}`,
      });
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
