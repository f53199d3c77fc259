// The main picture. Plotly draws the axes and the data once; a canvas beneath holds the probabilities, and one
// above the boundaries and the mistakes.
import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { Field, softmax } from "./field.js";

const REACH = 14; // pixels within which the pointer is on a row

export class Stage {
  constructor(parent, send) {
    this.send = send;
    this.chart = new Chart(parent, send, { fills: true, still: true, onLayout: () => this.#layOut() });
    this.chart.root.classList.add("lr-stage");
    this.under = element(this.chart.frame, "canvas", "lr-field");
    this.over = element(this.chart.frame, "canvas", "lr-marks");
    this.tip = element(this.chart.frame, "div", "lr-tip", { hidden: true });
    this.brush = null; // a class's number, "remove", or null when clicks change nothing
    this.over.onpointermove = this.over.onpointerdown = (event) => this.#point(event);
    this.over.onpointerleave = (event) => event.pointerType === "mouse" && this.#point(null);
    this.over.onclick = (event) => this.#click(event);
  }

  show(scene, ink, frame) {
    Object.assign(this, { scene, ink, frame, area: null });
    this.rgb = scene.colours.flatMap((hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));
    this.wrong = scene.wrong && atob(scene.wrong);
    this.chart.show(scene);
    if (!this.area) this.#layOut();
  }

  draw(frame) {
    this.frame = frame;
    if (!this.area) return;
    const { scene, area } = this;
    const pen = this.over.getContext("2d");
    pen.clearRect(0, 0, area.width, area.height);
    scene.models.forEach((model, place) => {
      this.#drawModel(pen, model, place === 0 && scene.rows);
    });
    if (scene.rows) this.#drawRows(pen);
    this.#explain();
  }

  #layOut() {
    const { scene } = this;
    const area = this.chart.area;
    this.area = area;
    // Fewer grid points for more polynomials keep a frame's work the same.
    const polynomials = scene.classes.length * Math.max(1, scene.models.filter((model) => !model.dashed).length);
    const spacing = Math.sqrt((area.width * area.height) / Math.min(9000, 60000 / polynomials));
    const [columns, rows] = [area.width, area.height].map((length) => Math.max(2, Math.round(length / spacing)));
    this.field = new Field(scene.classes.length, scene.degree ?? 1, columns, scene.kind === "plane" ? rows : 2);
    this.image = new ImageData(this.field.columns, this.field.rows);
    this.outlines = new Map();
    for (const canvas of [this.under, this.over]) {
      for (const [side, pixels] of Object.entries(area)) canvas.style[side] = `${pixels}px`;
    }
    Object.assign(this.under, { width: this.field.columns, height: this.field.rows });
    Object.assign(this.over, { width: area.width * devicePixelRatio, height: area.height * devicePixelRatio });
    this.over.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    this.draw(this.frame);
  }

  #drawModel(pen, model, shaded) {
    const { field, area, scene } = this;
    const frame = model.dashed ? 0 : (model.at?.[this.frame] ?? this.frame);
    const [across, down] = [area.width / (field.columns - 1), area.height / (field.rows - 1)];
    if (shaded || this.outlines.get(model)?.frame !== frame) {
      field.evaluate(model.coefficients, frame);
      const [segments, path] = [field.boundary(), new Path2D()];
      for (let at = 0; at < segments.length; at += 4) {
        const [x1, y1, x2, y2] = [
          segments[at] * across,
          segments[at + 1] * down,
          segments[at + 2] * across,
          segments[at + 3] * down,
        ];
        // Segments are shorter than a dash, so a dashed line is made by leaving every other stretch out.
        if (
          model.dashed &&
          scene.kind === "plane" &&
          Math.floor((Math.abs(x2 - x1) > Math.abs(y2 - y1) ? x1 + x2 : y1 + y2) / 2 / across / 1.5) % 2
        )
          continue;
        path.moveTo(x1, y1);
        path.lineTo(x2, y2);
      }
      this.outlines.set(model, { frame, path });
    }
    if (shaded) {
      field.paint(this.image.data, this.rgb);
      this.under.getContext("2d").putImageData(this.image, 0, 0);
      if (scene.kind === "line") this.#drawCurves(pen, model, frame);
    }
    pen.setLineDash(model.dashed && scene.kind === "line" ? [7, 6] : []);
    Object.assign(pen, { strokeStyle: model.colour, lineWidth: model.dashed ? 1.75 : 2.75, lineCap: "round" });
    pen.stroke(this.outlines.get(model).path);
    pen.setLineDash([]);
  }

  #drawCurves(pen, model, frame) {
    const steps = Array.from({ length: 151 }, (_, step) =>
      softmax(this.field.scoresAt(model.coefficients, frame, step / 75 - 1, 0)),
    );
    for (let k = this.field.classes - this.field.scored; k < this.field.classes; k++) {
      pen.beginPath();
      steps.forEach((p, step) => {
        pen.lineTo((step / 150) * this.area.width, this.#pixel(0, p[k])[1]);
      });
      Object.assign(pen, { strokeStyle: this.scene.colours[k], lineWidth: 3 });
      pen.stroke();
    }
  }

  #drawRows(pen) {
    const { rows, kind, colours, picked } = this.scene;
    const rings = new Path2D();
    const shapes = colours.map(() => [new Path2D(), new Path2D()]);
    const circle = (path, x, y, radius) => {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    };
    const wrongRows = [];
    for (let row = 0, bit = this.frame * rows.x.length; row < rows.x.length; row++, bit++) {
      const wrong = this.wrong && (this.wrong.charCodeAt(bit >> 3) >> (bit & 7)) & 1;
      if (!wrong && kind !== "score" && rows.id[row] !== picked && rows.id[row] >= 0) continue;
      const [x, y] = this.#position(row);
      if (wrong) wrongRows.push([x, y]);
      if (rows.id[row] === picked) for (const radius of [10, 13]) circle(rings, x, y, radius);
      if (rows.id[row] < 0) rings.rect(x - 6, y - 6, 12, 12);
      if (kind !== "score") continue;
      const path = shapes[rows.label[row]][+rows.test[row]];
      if (!rows.test[row]) circle(path, x, y, 4);
      else
        for (const [side, [dx, dy]] of [
          [5, 0],
          [0, 5],
          [-5, 0],
          [0, -5],
          [5, 0],
        ].entries())
          path[side ? "lineTo" : "moveTo"](x + dx, y + dy);
    }
    shapes.forEach(([train, test], k) => {
      Object.assign(pen, { fillStyle: colours[k], strokeStyle: colours[k], lineWidth: 2 });
      pen.fill(train);
      pen.stroke(test);
    });
    Object.assign(pen, { strokeStyle: this.ink, lineWidth: 1.5 });
    pen.stroke(rings);
    pen.lineWidth = wrongRows.length > 80 ? 0.6 : 1.5; // many heavy rings would hide the points
    for (const [x, y] of wrongRows) {
      pen.beginPath(); // one at a time is much faster than one long path
      pen.arc(x, y, 8, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  // A row's scores under the full model, whatever the slice.
  #scores(row) {
    const { weights, width, rows } = this.scene;
    const { classes, scored } = this.field;
    const z = new Float64Array(classes);
    for (let k = 0; k < scored; k++) {
      const first = (this.frame * scored + k) * width;
      let sum = weights[first];
      for (let j = 1; j < width; j++) sum += weights[first + j] * rows.terms[row * (width - 1) + j - 1];
      z[k + classes - scored] = sum;
    }
    return z;
  }

  #pixel(x, y) {
    const [[left, bottom], [right, top]] = this.scene.box;
    return [((x - left) / (right - left)) * this.area.width, ((top - y) / (top - bottom)) * this.area.height];
  }

  #position(row) {
    const { rows, kind, box } = this.scene;
    const edge = 0.98 * box[1][0];
    return this.#pixel(
      kind === "score" ? Math.max(-edge, Math.min(edge, this.#scores(row)[1])) : rows.x[row],
      rows.y[row],
    );
  }

  #nearest({ x, y }, reach, wanted = () => true) {
    let [nearest, least] = [null, reach];
    for (let row = 0; row < this.scene.rows.x.length; row++) {
      const [rowX, rowY] = this.#position(row);
      const distance = Math.hypot(rowX - x, rowY - y);
      if (distance < least && wanted(row)) [nearest, least] = [row, distance];
    }
    return nearest;
  }

  #point(event) {
    this.pointer = event && { x: event.offsetX, y: event.offsetY };
    this.#explain();
  }

  #explain() {
    const { scene, pointer, area } = this;
    const row = pointer && scene.rows ? this.#nearest(pointer, REACH) : null;
    this.tip.hidden = !pointer || !scene.rows || (row === null && scene.kind === "score");
    if (this.tip.hidden) return;
    const [u, v] = [(2 * pointer.x) / area.width - 1, 1 - (2 * pointer.y) / area.height];
    const p = softmax(
      row === null ? this.field.scoresAt(scene.models[0].coefficients, this.frame, u, v) : this.#scores(row),
    );
    const likeliest = [...p.keys()].sort((a, b) => p[b] - p[a]).slice(0, 5);
    const { id, test, label } = scene.rows;
    const name =
      row === null
        ? "Here"
        : `${id[row] < 0 ? "Your point" : `Row ${id[row] + 1} (${test[row] ? "test" : "train"})`}: ${scene.classes[label[row]]}`;
    this.tip.textContent = [name, ...likeliest.map((k) => `p(${scene.classes[k]}) = ${p[k].toFixed(3)}`)].join("\n");
    Object.assign(this.tip.style, { left: `${area.left + pointer.x}px`, top: `${area.top + pointer.y}px` });
    this.tip.style.translate = `${u > 0 ? "calc(-100% - 14px)" : "14px"} ${v < 0 ? "calc(-100% - 14px)" : "14px"}`;
  }

  #click({ offsetX: x, offsetY: y }) {
    const { rows, box, picked, editable } = this.scene;
    if (picked !== undefined) {
      const row = this.#nearest({ x, y }, 3 * REACH, (candidate) => !rows.test[candidate]);
      if (row !== null) this.send({ pick: rows.id[row] });
    } else if (editable && this.brush === "remove") {
      const row = this.#nearest({ x, y }, REACH);
      if (row !== null) this.send({ remove: { row: rows.id[row], of: this.scene.added } });
    } else if (editable && this.brush !== null) {
      const [[left, bottom], [right, top]] = box;
      const position = [left + (x / this.area.width) * (right - left), top - (y / this.area.height) * (top - bottom)];
      this.send({ add: [this.brush, ...position] });
    }
  }
}
