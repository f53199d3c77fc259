// Where a row lies in each kind of view. In the exact views that follows from its scores z: see figures/exact.py.
import { likeliest } from "./model.js";

const EDGE = 0.98; // of the way from 0 to the frame, where far rows wait
const HAIR = 0.002; // of the picture's width

const PLACES = {
  score: (z, rows, row) => [z[1] - z[0], rows.y[row]],
  wedges: (z) => [z[1] - z[0], z[2] - (z[0] + z[1]) / 2],
  lanes: (z, rows, row) => [z[rows.label[row]] - z[likeliest(z, rows.label[row])], rows.y[row]],
};

// This changes z.
export function place({ kind, rows, box }, row, z) {
  if (rows.x) return [rows.x[row], rows.y[row]];
  const [[left, bottom], [right, top]] = box;
  z[likeliest(z)] += HAIR * (right - left); // a tie then shows on the side that the model picks
  const [x, y] = PLACES[kind](z, rows, row);
  // A far row is drawn in along its ray from 0, which crosses no border.
  const beyond = Math.max(EDGE, x / left, x / right);
  if (kind !== "wedges") return [(x * EDGE) / beyond, y];
  const shrink = EDGE / Math.max(beyond, y / bottom, y / top);
  return [x * shrink, y * shrink];
}
