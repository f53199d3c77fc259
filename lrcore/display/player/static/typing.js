// A message that the visitor types, on its way from words to a score to a probability. It never leaves the browser.
import { element, menu, setText } from "./dom.js";
import { Message } from "./message.js";
import { likeliest, softmax } from "./model.js";
import { signed } from "./numbers.js";

const LONGEST = 2000; // characters
const typed = new Map(); // the messages for each scene's `id`, which outlast a change of page
const MOST_RIVALS = 4;

// The other classes' scores, which softmax needs too.
function rivals(z, chosen, classes) {
  const others = classes.flatMap((name, k) => (k === chosen ? [] : `${name} ${signed(z[k])}`));
  return others.length > MOST_RIVALS ? "" : ` against ${others.join(", ")}`;
}

export class Typing {
  // `onChange` is called when a message, or the class that it is weighed for, has changed.
  constructor(parent, onChange) {
    Object.assign(this, { onChange, chosen: 1 });
    this.root = element(parent, "figure", "lr-chart lr-typing");
    parent.prepend(this.root);
    this.caption = element(this.root, "figcaption");
    this.fields = element(this.root, "div", "lr-fields");
    this.words = element(this.root, "div", "lr-weighed");
    this.sum = element(element(this.root, "p", "lr-total"), "span");
    this.verdict = element(this.sum.parentElement, "strong");
  }

  show(scene, model, classes, pattern) {
    Object.assign(this, { scene, model, classes, pattern });
    if (scene.id !== this.id) this.#build();
    this.id = scene.id;
    this.#read();
  }

  // Gives the message's scores.
  draw(frame, colours, largest) {
    const { model, messages, chosen, classes } = this;
    const weights = model.wordWeights(frame, chosen);
    for (const message of messages) message.paint(weights, colours, largest);
    const present = messages.flatMap((message) => [...message.known.keys()]);
    const base = model.scores(frame, this.scene.average)[chosen];
    const z = model.scores(frame, this.scene.average, present);
    const p = softmax(z.slice());
    const start = model.terms ? "an average row" : "intercept";
    const link = classes.length === 2 ? "sigmoid" : `softmax${rivals(z, chosen, classes)}`;
    const parts = `${start} (${signed(base)}) + words (${signed(z[chosen] - base)})`;
    setText(this.sum, `${parts} = score ${signed(z[chosen])} → ${link} → `);
    const rival = likeliest(z) === chosen || classes.length === 2 ? "" : `; likeliest: ${classes[likeliest(z)]}`;
    setText(this.verdict, `p(${classes[chosen]}) = ${p[chosen].toFixed(3)}${rival}`);
    return z;
  }

  #build() {
    const { model, classes, scene } = this;
    this.chosen = classes.length - 1;
    this.caption.replaceChildren();
    element(this.caption, "strong", "", { textContent: "Type a message" });
    if (classes.length > 2) {
      menu(this.caption, "Weights of", classes, this.chosen, (place) => {
        this.chosen = place;
        this.onChange();
      });
    }
    this.fields.replaceChildren();
    const messages = typed.get(scene.id) ?? scene.example;
    this.boxes = model.vocabularies.map(({ name }, column) => {
      const label = element(this.fields, "label", "", { textContent: model.vocabularies.length > 1 ? name : "" });
      const oninput = () => {
        typed.set(
          scene.id,
          this.boxes.map(({ value }) => value),
        );
        this.#read();
        this.onChange();
      };
      const properties = { value: messages[column], ariaLabel: name, rows: 2, maxLength: LONGEST, dir: "auto" };
      return element(label, "textarea", "", { ...properties, oninput });
    });
  }

  #read() {
    this.words.replaceChildren();
    this.messages = this.boxes.map(
      ({ value }, column) => new Message(this.words, value, this.pattern, this.model.vocabularies[column].places, true),
    );
  }
}
