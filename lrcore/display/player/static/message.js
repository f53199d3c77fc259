// A message on the page, with each word coloured by its weight.
import { element, setText } from "./dom.js";
import { signed } from "./numbers.js";

const STRONGEST = 70; // percent of the colour, behind the word with the largest weight

export class Message {
  // `places` gives each known word's place among the model's words. With `weighed`, a word has its weight beneath it.
  constructor(parent, text, pattern, places, weighed) {
    this.root = element(parent, "p", "lr-message", { dir: "auto" });
    this.known = new Map(); // each place, with the word's first appearance: a word counts once
    const plain = text.normalize("NFKC").replaceAll("’", "'");
    let end = 0;
    for (const { 0: word, index } of plain.matchAll(pattern)) {
      this.root.append(plain.slice(end, index));
      end = index + word.length;
      const node = element(this.root, "span", "lr-word", { textContent: word });
      const place = places.get(word.toLowerCase());
      const weight = weighed && element(node, "small");
      if (place === undefined)
        this.#mark(node, weight, "lr-unknown", "new", "Not in the vocabulary, so it adds nothing");
      else if (this.known.has(place)) this.#mark(node, weight, "lr-again", "again", "A word counts only once");
      else this.known.set(place, { node, weight });
    }
    this.root.append(plain.slice(end));
  }

  // `colours` are for weights above and below 0, and `largest` is the weight that gets the full colour.
  paint(weights, colours, largest) {
    for (const [place, { node, weight }] of this.known) {
      const value = weights[place];
      const strength = STRONGEST * Math.sqrt(Math.min(1, Math.abs(value) / largest));
      node.style.background = `color-mix(in srgb, ${colours[value > 0 ? 0 : 1]} ${strength}%, transparent)`;
      if (weight) setText(weight, value ? signed(value) : "0");
    }
  }

  #mark(node, weight, className, label, title) {
    node.classList.add(className);
    node.title = title;
    if (weight) setText(weight, label);
  }
}
