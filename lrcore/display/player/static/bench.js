// Beside the boundary in the visitor's hand: the loss, each row's part in it, and the way on to gradient descent.
import { Chart } from "./chart.js";
import { element, setText } from "./dom.js";
import { Hand } from "./hand.js";
import { loss } from "./numbers.js";
import { Tiles } from "./tiles.js";

export class Bench {
  constructor(parent, top, stage, send, onChange) {
    Object.assign(this, { stage, onChange });
    this.hand = new Hand(
      stage,
      () => this.#changed(),
      (line) => send({ line }),
    );
    this.bar = element(top, "div", "lr-transport");
    this.advice = element(this.bar, "span", "lr-advice");
    const button = (className, textContent, onclick) =>
      element(this.bar, "button", className, { textContent, onclick });
    this.descend = button("lr-primary", "Let gradient descent go on from here", () =>
      send({ descend: this.hand.weights }),
    );
    button("", "Back to the run", () => send({ picture: "boundary" }));

    this.badge = element(stage.chart.frame, "strong", "lr-badge"); // for a screen too small to show the tiles too
    this.root = element(parent, "div", "lr-right lr-bench");
    this.tiles = new Tiles(this.root);
    this.chart = new Chart(this.root, send, { fills: true, still: true, onLayout: () => this.#layOut() });
    this.bars = element(this.chart.frame, "canvas", "lr-marks");
  }

  // Called before the stage shows the scene.
  show(scene) {
    if (scene.id !== this.scene?.id || scene.optimum !== this.scene.optimum) this.best = Infinity;
    this.scene = scene;
    this.advice.textContent = scene.advice;
    this.descend.hidden = !scene.canDescend;
    this.hand.load(scene);
    this.chart.show(scene);
  }

  destroy() {
    for (const part of [this.hand, this.chart]) part.destroy();
    for (const node of [this.bar, this.badge, this.root]) node.remove();
  }

  #changed() {
    const { verdict } = this.hand;
    this.best = Math.min(this.best, verdict.loss);
    const [right, all] = [verdict.correct, verdict.cases].map((count) => count.toLocaleString("en"));
    this.tiles.show([
      [this.scene.lossLabel, loss(verdict.loss), this.scene.optimum],
      ["Your lowest so far", loss(this.best), ""],
      ["Training accuracy", `${((100 * verdict.correct) / verdict.cases).toFixed(1)}%`, `${right} of ${all}`],
    ]);
    setText(this.badge, `loss ${loss(verdict.loss)}`);
    this.#drawBars();
    this.onChange();
  }

  #layOut() {
    const { area, density } = this.chart;
    this.chart.cover(this.bars);
    Object.assign(this.bars, { width: area.width * density, height: area.height * density });
    if (this.hand.verdict && this.stage.hand) this.#drawBars();
  }

  #drawBars() {
    const { width, height } = this.bars;
    const { colours, rows } = this.stage.scene;
    const pen = this.bars.getContext("2d");
    const losses = this.hand.losses.toSorted((a, b) => b.loss - a.loss);
    const heightOf = (value) => height * (1 - value / this.scene.figure.layout.yaxis.range[1]);
    const ends = [0]; // a bar is as wide as its cases
    for (const { count } of losses) ends.push(ends.at(-1) + count);
    const edge = (place) => Math.round((ends[place] * width) / ends.at(-1));
    pen.clearRect(0, 0, width, height);
    for (const [k, colour] of colours.entries()) {
      pen.fillStyle = colour;
      for (const [place, { row, loss }] of losses.entries()) {
        const top = Math.round(Math.max(0, heightOf(loss)));
        if (rows.label[row] === k) pen.fillRect(edge(place), top, edge(place + 1) - edge(place), height - top);
      }
    }
    const thickness = (2 * width) / this.chart.area.width;
    pen.fillStyle = this.stage.ink;
    pen.fillRect(0, heightOf(this.hand.verdict.loss) - thickness / 2, width, thickness);
  }
}
