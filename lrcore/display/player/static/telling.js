// The words with the largest weights either way, as bars, over a strip that shows how many words have any weight.
import { signed } from "./numbers.js";
import { Panel } from "./panel.js";

const LINE = 1.3; // a bar's height with its gap, in font sizes
const MOST_BARS = 15;
const EMPTY = "rgba(138, 148, 158, 0.25)";

// The places of the largest weights with this sign, without sorting them all.
function leaders(weights, sign, count) {
  const found = [];
  for (let place = 0; place < weights.length; place++) {
    const size = sign * weights[place];
    if (size <= (found.length === count ? sign * weights[found.at(-1)] : 0)) continue;
    found.push(place);
    found.sort((a, b) => sign * (weights[b] - weights[a])).splice(count);
  }
  return found;
}

export class Telling {
  constructor(parent) {
    this.panel = new Panel(parent, "lr-telling", () => this.#paint());
  }

  // `sides` name the weights above and below 0, and `largest` is the weight of a full bar.
  show(state) {
    this.state = state;
    this.#paint();
  }

  #paint() {
    const { pen, em, canvas } = this.panel;
    if (!this.state || !pen) return;
    const { weights, words, sides, ink } = this.state;
    const count = Math.max(1, Math.min(MOST_BARS, Math.floor(canvas.height / (LINE * em) - 1.6)));
    const lists = [1, -1].map((sign) => leaders(weights, sign, count));
    const used = weights.reduce((sum, weight) => sum + (weight !== 0), 0);
    const [some, all] = [used, weights.length].map((amount) => amount.toLocaleString("en"));
    const spoken = lists.map((list, side) => `${sides[side]}: ${list.map((place) => words[place]).join(", ")}`);
    this.panel.caption("The most telling words", `${some} of ${all} have a weight`, spoken.join("; "));

    pen.clearRect(0, 0, canvas.width, canvas.height);
    Object.assign(pen, { fillStyle: EMPTY }).fillRect(0, 0.1 * em, canvas.width, 0.3 * em);
    Object.assign(pen, { fillStyle: ink }).fillRect(0, 0.1 * em, (canvas.width * used) / weights.length, 0.3 * em);
    const width = (canvas.width - em) / 2;
    this.#paintSide(lists[1], 1, 0, width);
    this.#paintSide(lists[0], 0, width + em, width);
  }

  #paintSide(places, side, left, width) {
    const { pen, em } = this.panel;
    const { weights, words, sides, colours, largest, ink } = this.state;
    const middle = (line) => (line + 1) * LINE * em;
    Object.assign(pen, { fillStyle: ink, textAlign: "left" }).fillText(sides[side], left, middle(0), width);
    for (const [rank, place] of places.entries()) {
      const y = middle(rank + 1);
      pen.fillStyle = `${colours[side]}80`;
      pen.fillRect(left, y - 0.58 * em, (width - 3 * em) * Math.min(1, Math.abs(weights[place]) / largest), 1.16 * em);
      Object.assign(pen, { fillStyle: ink, textAlign: "left" });
      pen.fillText(words[place].slice(0, 30), left + 0.3 * em, y, width - 3.4 * em);
      Object.assign(pen, { textAlign: "right" }).fillText(signed(weights[place]), left + width - 0.2 * em, y);
    }
  }
}
