// Paints the stage's surfaces: the probabilities of the shaded one, and the boundary of each that has a colour.
import { Field } from "./field.js";
import { softmax } from "./model.js";

const CURVE_STEPS = 300;
const LEVEL = [[1], [1]];
const FLAT = [LEVEL, LEVEL]; // the factors of a view that has no surface

export class Surfaces {
  // `canvas` gets one pixel for each point of the grid, and the browser stretches it.
  constructor(scene, area, canvas) {
    Object.assign(this, { scene, area, canvas, known: new Map() });
    // Fewer grid points for more scores keep a frame's work the same.
    const scores = scene.classes.length * Math.max(1, scene.surfaces.filter(({ frames }) => frames > 1).length);
    const spacing = Math.sqrt((area.width * area.height) / Math.min(9000, 60000 / scores));
    const [columns, rows] = [area.width, area.height].map((length) => Math.max(2, Math.round(length / spacing)));
    this.field = new Field(scene.classes.length, scene.factors ?? FLAT, columns, scene.kind === "line" ? 2 : rows);
    this.image = new ImageData(this.field.columns, this.field.rows);
    this.rgb = scene.colours.flatMap((hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));
    Object.assign(canvas, { width: this.field.columns, height: this.field.rows });
  }

  // `heightOf` gives the pixel of a probability.
  draw(pen, playhead, heightOf) {
    const onLine = this.scene.kind === "line";
    for (const surface of this.scene.surfaces) {
      const frame = surface.at?.[playhead] ?? Math.min(playhead, surface.frames - 1);
      const known = this.known.get(surface);
      if (known?.frame !== frame || known.coefficients !== surface.coefficients) this.#evaluate(surface, frame);
      // Under softmax, more than one surface's curves would be a tangle.
      if (onLine && (surface.shaded || this.field.scored === 1)) this.#drawCurves(pen, surface, frame, heightOf);
      if (!surface.colour) continue;
      pen.setLineDash(surface.dashed && onLine ? [7, 6] : []);
      Object.assign(pen, { strokeStyle: surface.colour, lineWidth: surface.dashed ? 1.75 : 2.75, lineCap: "round" });
      pen.stroke(this.known.get(surface).path);
      pen.setLineDash([]);
    }
  }

  // The shaded surface's scores under the pointer, if there is one.
  scoresAt({ x, y }, playhead) {
    const surface = this.scene.surfaces.find(({ shaded }) => shaded);
    const [u, v] = [x / this.area.width, 1 - y / this.area.height];
    return surface && this.field.scoresAt(surface.coefficients, Math.min(playhead, surface.frames - 1), u, v);
  }

  #evaluate(surface, frame) {
    const { coefficients, shaded, colour } = surface;
    this.field.evaluate(coefficients, frame);
    this.known.set(surface, { frame, coefficients, path: colour && this.#outline(surface) });
    if (!shaded) return;
    this.field.paint(this.image.data, this.rgb);
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }

  #outline({ dashed }) {
    const { field, area } = this;
    const [across, down] = [area.width / (field.columns - 1), area.height / (field.rows - 1)];
    const [segments, path] = [field.boundary(), new Path2D()];
    for (let at = 0; at < segments.length; at += 4) {
      const [x1, y1, x2, y2] = segments.slice(at, at + 4);
      // Segments are shorter than a dash, so a dashed line is made by leaving every other stretch out.
      const along = Math.abs(x2 - x1) > Math.abs(y2 - y1) ? x1 + x2 : y1 + y2;
      if (dashed && this.scene.kind === "plane" && Math.floor(along / 3) % 2) continue;
      path.moveTo(x1 * across, y1 * down);
      path.lineTo(x2 * across, y2 * down);
    }
    return path;
  }

  #drawCurves(pen, { coefficients, shaded, colour, dashed }, frame, heightOf) {
    const { field, area, scene } = this;
    const steps = Array.from({ length: CURVE_STEPS + 1 }, (_, step) =>
      softmax(field.scoresAt(coefficients, frame, step / CURVE_STEPS, 0)),
    );
    for (let k = field.classes - field.scored; k < field.classes; k++) {
      pen.beginPath();
      for (const [step, p] of steps.entries()) pen.lineTo((step / CURVE_STEPS) * area.width, heightOf(p[k]));
      Object.assign(pen, { strokeStyle: shaded ? scene.colours[k] : colour, lineWidth: dashed ? 1.75 : 3 });
      pen.setLineDash(dashed ? [7, 6] : []);
      pen.stroke();
      pen.setLineDash([]);
    }
  }
}
