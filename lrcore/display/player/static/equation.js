// The model's equation in the data's own units. Its words stay, and only its numbers change with the playhead.
import { element, menu, setText } from "./dom.js";
import { number } from "./numbers.js";

const FEW = 3; // terms in view before the rest are unfolded

export class Equation {
  constructor(parent) {
    this.root = element(parent, "div", "lr-equation");
    this.chosen = 0; // under softmax, the class whose score is shown
    this.unfolded = false;
  }

  // Its model is about to be replaced.
  forget() {
    this.model = null;
  }

  show(equation, model, classes, frame) {
    Object.assign(this, { equation, model, classes });
    if (this.chosen >= equation.order.length) this.chosen = 0;
    this.root.replaceChildren();
    if (classes.length > 2) {
      menu(this.root, "Score of", classes, this.chosen, (place) => this.#change({ chosen: place }));
    }
    this.sum = element(this.root, "span", "lr-sum");
    const link = classes.length === 2 ? `p(${classes[1]}) = sigmoid(z)` : "p = softmax of the scores";
    element(this.root, "span", "lr-link", { textContent: link });
    this.#writeSum();
    this.draw(frame);
  }

  draw(frame) {
    if (!this.model) return;
    this.frame = frame;
    const { model, equation } = this;
    const w = model.weights(frame, this.chosen + model.firstScored);
    const own = (j) => equation.shares[j].reduce((sum, [place, share]) => sum + share * w[place], 0);
    setText(this.intercept, number(own(0), equation.digits));
    for (const [j, node] of this.coefficients)
      setText(node, `${own(j + 1) < 0 ? "−" : "+"} ${number(Math.abs(own(j + 1)), equation.digits)}`);
  }

  destroy() {
    this.root.remove();
  }

  #change(choice) {
    Object.assign(this, choice);
    this.#writeSum();
    this.draw(this.frame);
  }

  #writeSum() {
    const { sum, unfolded } = this;
    const { names, order } = this.equation;
    const ranked = order[this.chosen];
    const folds = ranked.length > FEW + 1;
    const shown = folds ? ranked.slice(0, unfolded ? undefined : FEW) : ranked.toSorted((a, b) => a - b);
    sum.replaceChildren();
    this.intercept = element(element(sum, "span", "", { textContent: "z = " }), "strong");
    this.coefficients = shown.map((j) => {
      sum.append(" ");
      const term = element(sum, "span");
      const coefficient = element(term, "strong");
      term.append(` × ${names[j]}`);
      return [j, coefficient];
    });
    if (!folds) return;
    const rest = names.length - shown.length;
    const more = `+ ${rest.toLocaleString("en")} more terms`;
    sum.append(unfolded && rest ? ` ${more} ` : " ");
    const onclick = () => {
      this.#change({ unfolded: !unfolded });
      sum.lastChild.focus();
    };
    element(sum, "button", "", { textContent: unfolded ? "Show fewer" : more, ariaExpanded: unfolded, onclick });
  }
}
