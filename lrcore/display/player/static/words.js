// A model of words, under the playhead: a message to type, the most telling words, and the worst mistakes.
import { element, setText } from "./dom.js";
import { Message } from "./message.js";
import { Telling } from "./telling.js";
import { Typing } from "./typing.js";

const AGAINST = "#8a949e"; // under softmax, where no one class is the opposite

export class Words {
  // The typing goes above the `stage`, and the bars into `beside`.
  constructor(parent, stage, beside) {
    this.stage = stage;
    this.typing = new Typing(stage.chart.root.parentElement, () => this.draw(this.frame));
    this.telling = new Telling(beside);
    this.root = element(parent, "figure", "lr-chart lr-mistakes");
    const caption = element(this.root, "figcaption");
    element(caption, "strong", "", { textContent: "The worst mistakes" });
    this.note = element(caption, "span");
    this.list = element(this.root, "ol");
  }

  show(scene) {
    const { model, scene: stage } = this.stage;
    Object.assign(this, { scene, model, pattern: new RegExp(scene.pattern, "gu"), listed: null });
    this.largest = model.largestWordWeight() || 1;
    this.typing.show(scene, model, stage.classes, this.pattern);
  }

  draw(frame) {
    this.frame = frame;
    const { model, largest, typing, stage } = this;
    const { classes } = stage.scene;
    const colours = this.#coloursOf(typing.chosen);
    const z = typing.draw(frame, colours, largest);
    if (classes.length === 2) stage.mark(z);
    const own = classes[typing.chosen];
    const sides = [`Towards ${own}`, classes.length === 2 ? `Towards ${classes[0]}` : `Away from ${own}`];
    const weights = model.wordWeights(frame, typing.chosen);
    this.telling.show({ weights, words: model.words, sides, colours, largest, ink: stage.ink });
    this.#drawMistakes(frame);
  }

  destroy() {
    this.telling.panel.destroy();
    this.typing.root.remove();
    this.root.remove();
  }

  #coloursOf(k) {
    const { colours } = this.stage.scene;
    return [colours[k], colours.length === 2 ? colours[0] : AGAINST];
  }

  #drawMistakes(frame) {
    const { scene, model } = this;
    const { classes } = this.stage.scene;
    const [count, rows] = [scene.counts[frame], scene.rows].map((amount) => amount.toLocaleString("en"));
    setText(this.note, `${count} of ${rows} ${scene.part} messages are wrong; dotted words are unknown`);
    this.#list(scene.worst[frame]);
    for (const [place, { row, label, guess, p }] of scene.worst[frame].entries()) {
      const { verdict, messages } = this.items[place];
      setText(
        verdict,
        `Row ${(row + 1).toLocaleString("en")} is ${classes[label]}, taken for ${classes[guess]}: p(${classes[label]}) = ${p.toFixed(3)}`,
      );
      const k = classes.length === 2 ? 1 : guess;
      for (const message of messages) message.paint(model.wordWeights(frame, k), this.#coloursOf(k), this.largest);
    }
  }

  #list(mistakes) {
    const listed = mistakes.map(({ row }) => row).join();
    if (listed === this.listed) return;
    this.listed = listed;
    this.list.replaceChildren();
    this.items = mistakes.map(({ row }) => {
      const item = element(this.list, "li");
      const write = (text, column) => new Message(item, text, this.pattern, this.model.vocabularies[column].places);
      return { verdict: element(item, "span"), messages: this.scene.messages[row].map(write) };
    });
  }
}
