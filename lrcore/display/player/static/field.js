// Evaluates scores on a grid, and turns them into colours and boundary lines.
// A score is a sum of coefficients, each times a factor across and a factor up: see figures/plane.py.
import { softmax } from "./model.js";

// The factors at a share of the way along an axis, from their values at evenly spaced stops.
function factorsAt(stops, share) {
  const place = Math.max(0, Math.min(1, share)) * (stops.length - 1);
  const before = Math.min(Math.floor(place), stops.length - 2);
  return stops[before].map((value, a) => value + (place - before) * (stops[before + 1][a] - value));
}

export class Field {
  // The grid's corners are the box's, and its first row is the top one.
  constructor(classes, [across, up], columns, rows) {
    Object.assign(this, { classes, across, up, columns, rows });
    this.scored = classes === 2 ? 1 : classes;
    this.scores = new Float64Array(columns * rows * classes);
    this.best = new Uint8Array(columns * rows);
    this.inRow = new Float64Array(across[0].length);
    const ofColumns = Array.from({ length: columns }, (_, column) => factorsAt(across, column / (columns - 1)));
    this.ofColumns = Float64Array.from(ofColumns.flat());
    this.ofRows = Array.from({ length: rows }, (_, row) => factorsAt(up, 1 - row / (rows - 1)));
  }

  // Fix the factors up, and leave class k's coefficient of each factor across in `inRow`.
  #collapse(coefficients, frame, k, up) {
    const { inRow } = this;
    let term = (frame * this.scored + k) * inRow.length * up.length;
    for (let a = 0; a < inRow.length; a++) {
      let sum = 0;
      for (let b = 0; b < up.length; b++) sum += coefficients[term++] * up[b];
      inRow[a] = sum;
    }
  }

  // u and v are shares of the box's width and height, from its bottom left.
  scoresAt(coefficients, frame, u, v) {
    const z = new Float64Array(this.classes);
    const [across, up] = [factorsAt(this.across, u), factorsAt(this.up, v)];
    for (let k = 0; k < this.scored; k++) {
      this.#collapse(coefficients, frame, k, up);
      z[k + this.classes - this.scored] = across.reduce((sum, factor, a) => sum + factor * this.inRow[a], 0);
    }
    return z;
  }

  evaluate(coefficients, frame) {
    const { classes, columns, rows, scored, scores, best, inRow, ofColumns } = this;
    for (let row = 0; row < rows; row++) {
      for (let k = 0; k < scored; k++) {
        this.#collapse(coefficients, frame, k, this.ofRows[row]);
        let at = row * columns * classes + k + classes - scored;
        for (let factor = 0; factor < ofColumns.length; at += classes) {
          let z = 0;
          for (let a = 0; a < inRow.length; a++) z += inRow[a] * ofColumns[factor++];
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
