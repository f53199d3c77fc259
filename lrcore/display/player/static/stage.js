// The main picture. Plotly draws the axes once. A canvas beneath it holds the probabilities, and one above it the
// rows and the boundaries.
import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { Markers } from "./markers.js";
import { likeliest, Model, softmax } from "./model.js";
import { Piles } from "./piles.js";
import { place } from "./places.js";
import { Pointer } from "./pointer.js";
import { Surfaces } from "./surfaces.js";

const MANY_MISTAKES = 80; // heavy rings around more would hide the rows

const RARE = 1 / 4; // of the commonest class's rows

// The rows in the order to draw them: a rare class goes on top, while classes of like size stay mixed.
function rareLast(labels) {
  const sizes = [];
  for (const label of labels) sizes[label] = (sizes[label] ?? 0) + 1;
  const few = RARE * Math.max(...Object.values(sizes));
  const isRare = (row) => sizes[labels[row]] < few;
  return [...labels.keys()].sort((a, b) => isRare(a) - isRare(b));
}

export class Stage {
  constructor(parent, send) {
    this.chart = new Chart(parent, send, { fills: true, still: true, onLayout: () => this.#layOut() });
    this.chart.root.classList.add("lr-stage");
    this.under = element(this.chart.frame, "canvas", "lr-field");
    this.over = element(this.chart.frame, "canvas", "lr-marks", { role: "img" });
    this.flag = element(this.chart.frame, "div", "lr-flag", { hidden: true });
    element(this.flag, "strong", "", { textContent: "yours" });
    this.pointer = new Pointer(this, send);
    this.hand = null; // set while the visitor holds the boundary
  }

  show(scene, ink, frame) {
    Object.assign(this, { scene, ink, frame, area: null });
    this.model = scene.model && new Model(scene.model);
    this.over.ariaLabel = scene.figure.layout.title.text;
    this.pointer.forget();
    this.mark(null);
    this.chart.show(scene);
    if (!this.area) this.#layOut();
  }

  draw(frame = this.frame) {
    this.frame = frame;
    if (!this.area) return;
    const pen = this.over.getContext("2d");
    pen.clearRect(0, 0, this.area.width, this.area.height);
    this.spots = this.model ? this.#locate(frame) : [];
    this.hand?.drawBeneath(pen);
    if (this.scene.trails) this.#drawTrails(pen);
    this.#drawRows(pen);
    this.surfaces.draw(pen, frame, (p) => this.pixel(0, p).y);
    this.#ringRows(pen);
    this.hand?.drawAbove(pen);
    this.pointer.explain();
  }

  // Puts the visitor's own row, with these scores, on the sigmoid, or with null takes it away.
  mark(z) {
    const { flag, area, scene } = this;
    this.marked = z;
    flag.hidden = !z;
    if (!z || !area) return;
    const { x, y } = this.pixel(...place({ ...scene, rows: { y: [softmax(z.slice())[1]] } }, 0, z.slice()));
    flag.classList.toggle("lr-high", z[1] > 0);
    flag.style.translate = `${area.left + x}px ${area.top + y}px`;
  }

  pixel(x, y) {
    const [[left, bottom], [right, top]] = this.scene.box;
    return { x: ((x - left) / (right - left)) * this.area.width, y: ((top - y) / (top - bottom)) * this.area.height };
  }

  // The other way: from a pixel to the axes' values.
  valuesAt({ x, y }) {
    const [[left, bottom], [right, top]] = this.scene.box;
    return [left + (x / this.area.width) * (right - left), top - (y / this.area.height) * (top - bottom)];
  }

  #layOut() {
    const { scene, chart, over } = this;
    const { area, density, zoom } = chart;
    Object.assign(this, { area, zoom });
    this.surfaces = new Surfaces(scene, area, this.under);
    this.markers = new Markers(scene.colours, this.ink, scene.rows?.id.length, zoom, density);
    this.order = rareLast(scene.rows?.label ?? []);
    this.piles = scene.rows?.count && new Piles(scene, this.model, area, zoom);
    chart.cover(this.under);
    chart.cover(over);
    Object.assign(over, { width: area.width * density, height: area.height * density });
    const pen = over.getContext("2d");
    pen.scale(density, density);
    pen.imageSmoothingEnabled = false; // markers are then copied, not resampled
    this.hand?.layOut();
    this.mark(this.marked);
    this.draw();
  }

  // Each row's pixel, and whether the full model gets it wrong.
  #locate(frame) {
    const { scene, model } = this;
    const z = new Float64Array(model.classes);
    return scene.rows.label.map((label, row) => {
      const wrong = likeliest(model.scoresOfRow(frame, row, z)) !== label;
      const { x, y } = this.pixel(...place(scene, row, z));
      return { x, y, wrong };
    });
  }

  #drawRows(pen) {
    const { markers, spots } = this;
    const { rows } = this.scene;
    if (this.piles) return this.piles.draw(pen, spots);
    for (const row of this.order)
      markers.stamp(pen, (rows.test[row] ? markers.test : markers.train)[rows.label[row]], spots[row]);
  }

  #ringRows(pen) {
    const { markers, piles, spots } = this;
    const { rows, picked } = this.scene;
    const mistakes = picked === undefined ? [...spots.keys()].filter((row) => spots[row].wrong) : [];
    const many = mistakes.length > MANY_MISTAKES;
    Object.assign(pen, { strokeStyle: this.ink, lineWidth: many ? 0.6 : 1.5 });
    for (const row of mistakes) {
      if (piles) piles.ring(pen, row, spots[row], 3);
      else markers.stamp(pen, many ? markers.thinRing : markers.ring, spots[row]);
    }
    for (const [row, spot] of spots.entries()) if (rows.id[row] < 0) markers.stamp(pen, markers.added, spot);
    if (picked !== undefined) this.#singleOut(pen, picked);
  }

  #singleOut(pen, row) {
    const spot = this.spots[row];
    for (const gap of [3, 6]) {
      if (this.piles) this.piles.ring(pen, row, spot, gap);
      else {
        pen.beginPath();
        pen.arc(spot.x, spot.y, (7 + gap) * this.zoom, 0, 2 * Math.PI);
        pen.stroke();
      }
    }
  }

  // One update: a line from each row to where the next frame takes it.
  #drawTrails(pen) {
    Object.assign(pen, { strokeStyle: this.scene.trails, lineWidth: 1 });
    for (const [row, { x, y }] of this.#locate(this.frame + 1).entries()) {
      pen.beginPath();
      pen.moveTo(this.spots[row].x, this.spots[row].y);
      pen.lineTo(x, y);
      pen.stroke();
    }
  }
}
