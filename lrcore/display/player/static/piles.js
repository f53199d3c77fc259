// Rows that stand for several cases. A row's area shows its cases, and rows on one spot are the slices of one disc.
const TURN = 2 * Math.PI;
const [SMALLEST, LARGEST] = [2.5, 20]; // a disc's radius, in pixels
const COVERED = 0.08; // the most of the picture that all discs take together
const [TRAINING, TEST] = ["d9", "59"]; // opacities

// The same for rows that lie together at every frame.
function spotOf({ x, y, id }, model, row) {
  if (id[row] < 0) return id[row]; // it can be dragged away
  const height = y?.[row].toFixed(9);
  return x ? `${x[row]} ${y[row]}` : `${height} ${model.row(row)} ${model.present[row]}`;
}

export class Piles {
  constructor({ rows, colours }, model, area, zoom) {
    Object.assign(this, { rows, colours, zoom, slices: [] });
    const casesIn = (members) => members.reduce((sum, row) => sum + rows.count[row], 0);
    const piles = new Map();
    for (const row of [...rows.id.keys()].sort((a, b) => rows.label[b] - rows.label[a])) {
      const spot = spotOf(rows, model, row);
      piles.set(spot, [...(piles.get(spot) ?? []), row]);
    }
    const largestFirst = [...piles.values()].sort((a, b) => casesIn(b) - casesIn(a)); // so that none is hidden
    this.order = largestFirst.flat();
    this.radiusOfOne = Math.min(
      (LARGEST * zoom) / Math.sqrt(casesIn(largestFirst[0])),
      Math.sqrt((COVERED * area.width * area.height) / (Math.PI * casesIn(this.order))),
    );
    for (const members of largestFirst) {
      const cases = casesIn(members);
      const radius = Math.max(SMALLEST * zoom, this.radiusOfOne * Math.sqrt(cases));
      let from = -TURN / 4;
      for (const row of members) {
        const to = from + (TURN * rows.count[row]) / cases;
        this.slices[row] = { radius, from, to, whole: members.length === 1 };
        from = to;
      }
    }
  }

  // Of a disc that held this row alone.
  radiusOf(row) {
    return this.radiusOfOne * Math.sqrt(this.rows.count[row]);
  }

  draw(pen, spots) {
    const { rows, colours } = this;
    pen.lineWidth = 1;
    for (const row of this.order) {
      const { x, y } = spots[row];
      const { radius, from, to, whole } = this.slices[row];
      const colour = colours[rows.label[row]];
      pen.beginPath();
      if (!whole) pen.moveTo(x, y);
      pen.arc(x, y, radius, from, to);
      pen.closePath();
      pen.fillStyle = colour + (rows.test[row] ? TEST : TRAINING);
      pen.strokeStyle = colour;
      pen.fill();
      pen.stroke();
    }
  }

  // Along the row's own part of the rim, `gap` pixels outside it.
  ring(pen, row, { x, y }, gap) {
    const { radius, from, to } = this.slices[row];
    pen.beginPath();
    pen.arc(x, y, radius + gap * this.zoom, from, to);
    pen.stroke();
  }

  // From the pointer to a row, which must be the one in that direction. Within two discs, the smaller is nearer.
  distance(row, spot, pointer) {
    const { radius, from, to } = this.slices[row];
    const [across, down] = [pointer.x - spot.x, pointer.y - spot.y];
    const past = (Math.atan2(down, across) - from + 2 * TURN) % TURN;
    if (past > to - from) return Infinity;
    const beyond = Math.hypot(across, down) - radius;
    return beyond > 0 ? beyond : -1 / radius;
  }
}
