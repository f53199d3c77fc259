// Turns pen strokes into an image like the data's: a 32 × 32 bitmap, counted in blocks of 4 × 4.
// The data's digits are upright, centred, as tall as the bitmap, and all have about the same amount of ink.

const SIDE = 32;
const BLOCK = 4;
const INK = 312; // cells; the data's mean
const HEIGHT = 26; // of the pen's path. The line's thickness brings it near the data's 32 by 21.
const WIDTH = 16;
const MOST_STRETCH = 1.3; // more would turn the wobble of a 1 into a shape
const UPRIGHTING = 0.75; // of the slant; some of it belongs to the digit, as in a 7
const TOWARDS_INK = [0.75, 0.2]; // across and down: how far the centre lies from the outline's middle towards the ink's

// `strokes` are lists of [x, y], in any unit, with y downwards. The result is 64 counts from 0 to 16, row by row.
export function pixelsOf(strokes) {
  const lines = fitted(upright(strokes.flatMap(linesOf)));
  const distances = new Float64Array(SIDE * SIDE).map((_, cell) =>
    distanceTo(lines, (cell % SIDE) + 0.5, Math.floor(cell / SIDE) + 0.5),
  );
  // The cells nearest to the path get the ink, so a short path is drawn thick, as the data's 1s are.
  const reach = distances.toSorted()[INK - 1];
  const across = SIDE / BLOCK;
  const pixels = new Array(across * across).fill(0);
  for (const [cell, distance] of distances.entries()) {
    const [row, column] = [Math.floor(cell / SIDE / BLOCK), Math.floor((cell % SIDE) / BLOCK)];
    if (distance <= reach) pixels[row * across + column]++;
  }
  return pixels;
}

// The first line has no length, so that a dot is a line too.
function linesOf(stroke) {
  return stroke.map((point, place) => [stroke[place - 1] ?? point, point]);
}

function upright(lines) {
  const shear = UPRIGHTING * slantOf(lines);
  return lines.map((line) => line.map(([x, y]) => [x - shear * y, y]));
}

function sumsAlong(lines) {
  const sum = { length: 0, x: 0, y: 0, xy: 0, yy: 0 };
  for (const [[x0, y0], [x1, y1]] of lines) {
    const [x, y, dx, dy] = [(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0];
    const length = Math.hypot(dx, dy);
    sum.length += length;
    sum.x += length * x;
    sum.y += length * y;
    sum.xy += length * (x * y + (dx * dy) / 12); // the second part is the spread within the line
    sum.yy += length * (y * y + (dy * dy) / 12);
  }
  return sum;
}

// The least-squares slope of x on y along the path. Beyond 45° it is a dash, not a leaning digit.
function slantOf(lines) {
  const sum = sumsAlong(lines);
  const slope = (sum.length * sum.xy - sum.x * sum.y) / (sum.length * sum.yy - sum.y * sum.y);
  return Math.abs(slope) < 1 ? slope : 0;
}

function fitted(lines) {
  const [across, down] = [0, 1].map((axis) => extent(lines.flat().map((point) => point[axis])));
  const sum = sumsAlong(lines);
  if (sum.length) {
    across.middle += TOWARDS_INK[0] * (sum.x / sum.length - across.middle);
    down.middle += TOWARDS_INK[1] * (sum.y / sum.length - down.middle);
  }
  const scaleY = HEIGHT / down.size;
  const scaleX = Math.min(WIDTH / across.size, MOST_STRETCH * scaleY);
  const placed = ([x, y]) => [SIDE / 2 + (x - across.middle) * scaleX, SIDE / 2 + (y - down.middle) * scaleY];
  return lines.map((line) => line.map(placed));
}

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return { middle: (low + high) / 2, size: high - low || 1 };
}

function distanceTo(lines, x, y) {
  let least = Number.POSITIVE_INFINITY;
  for (const line of lines) {
    const from = line[0];
    const dx = line[1][0] - from[0];
    const dy = line[1][1] - from[1];
    const along = ((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.max(0, Math.min(1, along));
    least = Math.min(least, (from[0] + share * dx - x) ** 2 + (from[1] + share * dy - y) ** 2);
  }
  return Math.sqrt(least);
}
