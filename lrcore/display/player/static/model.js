// Evaluates weights that Python or the visitor's hand gave it: scores, probabilities and the loss. It never trains.
// Two classes have one score, and the other class's is 0. So the sigmoid is a softmax too.

const NO_WORDS = [];

export function unpack(text, Numbers = Float64Array) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Numbers(bytes.buffer);
}

// Turns the scores into probabilities, in place.
export function softmax(z) {
  const top = z[likeliest(z)];
  let total = 0;
  for (let k = 0; k < z.length; k++) {
    z[k] = z[k] - top < -20 ? 0 : Math.exp(z[k] - top);
    total += z[k];
  }
  for (let k = 0; k < z.length; k++) z[k] /= total;
  return z;
}

// As in Python, a tie goes to the first class.
export function likeliest(z, except = -1) {
  let best = except === 0 ? 1 : 0;
  for (let k = best + 1; k < z.length; k++) if (k !== except && z[k] > z[best]) best = k;
  return best;
}

export function logLoss(z, y) {
  const margin = y === 1 ? z : -z;
  return Math.max(-margin, 0) + Math.log1p(Math.exp(-Math.abs(margin)));
}

// Two classes: the training loss with its penalty, its gradient, and how many of how many cases are right.
// `rows` holds each row's first w.length - 1 terms; the weights of any others are 0.
export function judge(w, { rows, labels, counts, classWeight, l2, l1 }) {
  const terms = w.length - 1;
  const gradient = new Float64Array(w.length);
  const cases = counts?.reduce((sum, count) => sum + count) ?? labels.length;
  let loss = 0;
  let correct = 0;
  for (let row = 0; row < labels.length; row++) {
    const y = labels[row];
    const count = counts?.[row] ?? 1;
    const share = (classWeight[y] * count) / cases;
    let z = w[0];
    for (let j = 0; j < terms; j++) z += w[j + 1] * rows[row * terms + j];
    const residual = share * (1 / (1 + Math.exp(-z)) - y);
    gradient[0] += residual;
    for (let j = 0; j < terms; j++) gradient[j + 1] += residual * rows[row * terms + j];
    loss += share * logLoss(z, y);
    if (z > 0 === (y === 1)) correct += count;
  }
  for (let j = 1; j <= terms; j++) {
    loss += (l2 / 2) * w[j] ** 2 + l1 * Math.abs(w[j]);
    gradient[j] += l2 * w[j] + l1 * Math.sign(w[j]);
  }
  return { loss, gradient, correct, cases };
}

// The weights at every frame and the terms of the drawn rows, as payload.py sends them.
// A row is `x`, its terms other than words, and `present`, the places of the words that it holds.
export class Model {
  constructor({ weights, rows, vocabularies, ...description }) {
    Object.assign(this, description, { rows: unpack(rows), words: [] });
    this.vocabularies = vocabularies.map(({ name, words }) => {
      const places = new Map(words.map((word, place) => [word, this.words.length + place]));
      this.words = this.words.concat(vocabularies.length > 1 ? words.map((word) => `${word} (${name})`) : words);
      return { name, places };
    });
    this.stack = unpack(weights, vocabularies.length ? Float32Array : Float64Array);
    this.terms = this.centre.length;
    this.width = 1 + this.terms + this.words.length;
    this.firstScored = this.classes === 2 ? 1 : 0;
  }

  // Class k's weights, with the intercept first.
  weights(frame, k) {
    const first = (frame * (this.classes - this.firstScored) + k - this.firstScored) * this.width;
    return this.stack.subarray(first, first + this.width);
  }

  wordWeights(frame, k) {
    return this.weights(frame, k).subarray(1 + this.terms);
  }

  // In size, over all frames and classes.
  largestWordWeight() {
    const { stack, width, terms } = this;
    let largest = 0;
    for (let at = 0; at < stack.length; at++) if (at % width > terms) largest = Math.max(largest, Math.abs(stack[at]));
    return largest;
  }

  row(place) {
    return this.rows.subarray(place * this.terms, (place + 1) * this.terms);
  }

  scoresOfRow(frame, place, z) {
    return this.scores(frame, this.row(place), this.present[place], z);
  }

  scores(frame, x, present = NO_WORDS, z = new Float64Array(this.classes)) {
    const { stack, terms, classes, firstScored, width } = this;
    z[0] = 0;
    for (let k = firstScored, at = frame * (classes - firstScored) * width; k < classes; k++, at += width) {
      let sum = stack[at];
      for (let j = 0; j < terms; j++) sum += stack[at + 1 + j] * x[j];
      for (const word of present) sum += stack[at + 1 + terms + word];
      z[k] = sum;
    }
    return z;
  }

  // From the terms to input j, or its log, in the data's own units. Undoing the scaling leaves a speck where the value was 0.
  value(x, j) {
    const value = x[j] * this.spread[j] + this.centre[j];
    return Math.abs(value) < 1e-12 * Math.abs(this.centre[j]) ? 0 : value;
  }

  // All terms, from those that come before the products.
  withProducts(factors) {
    const x = [...factors];
    for (const product of this.products) {
      const value = product.reduce((total, j) => total * x[j], 1);
      x.push((value - this.centre[x.length]) / this.spread[x.length]);
    }
    return Float64Array.from(x);
  }
}
