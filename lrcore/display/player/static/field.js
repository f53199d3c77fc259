// Evaluates the polynomials that Python sent on a grid, and turns them into colours and boundary lines.
import { softmax } from "./model.js";

export class Field {
  constructor(classes, degree, columns, rows) {
    Object.assign(this, { classes, degree, columns, rows });
    this.scored = classes === 2 ? 1 : classes;
    this.terms = ((degree + 1) * (degree + 2)) / 2;
    this.scores = new Float64Array(columns * rows * classes);
    this.best = new Uint8Array(columns * rows);
    this.inU = new Float64Array(degree + 1);
  }

  // Fix v, and leave class k's polynomial in u in `inU`.
  #collapse(coefficients, frame, k, v) {
    let term = (frame * this.scored + k) * this.terms;
    for (let a = 0; a <= this.degree; a++) {
      let sum = 0;
      for (let b = this.degree - a; b >= 0; b--) sum = sum * v + coefficients[term + b];
      this.inU[a] = sum;
      term += this.degree - a + 1;
    }
  }

  scoresAt(coefficients, frame, u, v) {
    const z = new Float64Array(this.classes);
    for (let k = 0; k < this.scored; k++) {
      this.#collapse(coefficients, frame, k, v);
      z[k + this.classes - this.scored] = this.inU.reduceRight((sum, coefficient) => sum * u + coefficient);
    }
    return z;
  }

  // The grid's corners are the box's, and its first row is the top one.
  evaluate(coefficients, frame) {
    const { classes, degree, columns, rows, scored, scores, best, inU } = this;
    for (let row = 0; row < rows; row++) {
      for (let k = 0; k < scored; k++) {
        this.#collapse(coefficients, frame, k, 1 - (2 * row) / (rows - 1));
        for (
          let column = 0, at = row * columns * classes + k + classes - scored;
          column < columns;
          column++, at += classes
        ) {
          const u = (2 * column) / (columns - 1) - 1;
          let z = inU[degree];
          for (let a = degree - 1; a >= 0; a--) z = z * u + inU[a];
          scores[at] = z;
        }
      }
    }
    for (let cell = 0; cell < best.length; cell++) {
      let winner = 0;
      for (let k = 1; k < classes; k++) if (scores[cell * classes + k] > scores[cell * classes + winner]) winner = k;
      best[cell] = winner;
    }
  }

  // The class colours mixed by probability, and the stronger the surer the model is.
  paint(pixels, colours) {
    const { classes, scores, best } = this;
    const p = new Float64Array(classes);
    for (let cell = 0; cell < best.length; cell++) {
      for (let k = 0; k < classes; k++) p[k] = scores[cell * classes + k];
      softmax(p);
      for (let channel = 0; channel < 3; channel++) {
        let mixed = 0;
        for (let k = 0; k < classes; k++) mixed += p[k] * colours[3 * k + channel];
        pixels[4 * cell + channel] = mixed;
      }
      pixels[4 * cell + 3] = (255 * (p[best[cell]] * classes - 1)) / (classes - 1);
    }
  }

  // Marching squares on the difference between two winning scores: smooth, and with no sliver of a third class.
  // Returns segments as [x1, y1, x2, y2, ...] in grid units.
  boundary() {
    const { classes, columns, rows, scores, best } = this;
    const segments = [];
    for (let row = 0; row < rows - 1; row++) {
      for (let column = 0; column < columns - 1; column++) {
        const first = row * columns + column;
        const winner = best[first];
        if (winner === best[first + 1] && winner === best[first + columns] && winner === best[first + columns + 1])
          continue;
        const corners = [first, first + 1, first + columns + 1, first + columns];
        const crossings = [];
        corners.forEach((from, side) => {
          const to = corners[(side + 1) % 4];
          if (best[from] === best[to]) return;
          const lead = (cell) => scores[cell * classes + best[from]] - scores[cell * classes + best[to]];
          const t = lead(from) / (lead(from) - lead(to));
          crossings.push([column + [t, 1, 1 - t, 0][side], row + [0, t, 1, 1 - t][side]]);
        });
        const middle = [0, 1].map((i) => crossings.reduce((sum, point) => sum + point[i], 0) / crossings.length);
        if (crossings.length === 2) segments.push(...crossings[0], ...crossings[1]);
        else for (const point of crossings) segments.push(...point, ...middle);
      }
    }
    return segments;
  }
}
