// The boundary in the visitor's hand: three handles that move it, turn it and make it steeper.
//
// Its pose is in pixels: a point on it, the angle of its normal, and `width`, the distance along that to p = 0.9.
import { element } from "./dom.js";
import { judge, logLoss, unpack } from "./model.js";

const SURE = Math.log(9); // the score at which p = 0.9
const ARM = 64; // pixels along the boundary from one handle to the next
const ROW_RADIUS = 4.5;
const DISC = 2.2; // the radius of a loss of 1, in the row's own radii
const LARGEST_LOSS = 6; // that a disc can show
const LONGEST_ARROW = 60;
const KEY_PAUSE = 500; // milliseconds without a key, after which the hand has let go
const LINK_DIGITS = 9;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HANDLES = { move: "Move", turn: "Turn", steepen: "Steepness" };

export class Hand {
  // `onChange` is called after every move, when `weights`, `verdict` and `losses` are new. `onRest` is given the line
  // when the hand has let go.
  constructor(stage, onChange, onRest) {
    Object.assign(this, { stage, onChange, onRest, handles: {}, told: [] });
    for (const [name, textContent] of Object.entries(HANDLES)) {
      const handle = element(stage.chart.frame, "button", "lr-handle", { title: "Drag, or use the arrow keys" });
      element(handle, "span", "", { textContent });
      handle.onpointerdown = (event) => this.grab(name, event);
      handle.onkeydown = (event) => this.#nudge(name, event);
      this.handles[name] = handle;
    }
  }

  // Called before the stage shows the scene. A `start` that only echoes an earlier move must not undo a later one.
  load({ id, training, axes, start }) {
    const echo = this.told.indexOf(`${start}`);
    if (id !== this.id || (echo < 0 && `${start}` !== `${this.start}`))
      Object.assign(this, { line: start, through: null });
    this.told.splice(0, echo + 1);
    Object.assign(this, { id, start, axes, training: { ...training, rows: unpack(training.rows) } });
    this.handles.turn.hidden = axes.length === 1;
  }

  destroy() {
    clearTimeout(this.resting);
    for (const handle of Object.values(this.handles)) handle.remove();
  }

  // Find the pose of `line`, which is the intercept and a slope for each axis in the units of the plane.
  layOut() {
    const { width, height } = this.stage.area;
    const side = Math.sign(this.pose?.width ?? 1); // kept, so that the handles do not swap places
    this.pose = { x: width / 2, y: height / 2, angle: 0, width: width / 4 };
    if (this.line) {
      const near = this.through ? this.stage.pixel(...this.through) : this.pose;
      const { z, across, down } = this.#inPixels(this.line, near);
      const slope = Math.hypot(across, down) * side;
      const [x, y] = [near.x - (z * across) / slope ** 2, near.y - (z * down) / slope ** 2];
      if (slope) this.pose = { x, y, angle: Math.atan2(down / slope, across / slope), width: SURE / slope };
    }
    this.#apply();
  }

  grab(name, down) {
    const { target } = down;
    const [from, before] = [this.#shown(name), this.line];
    target.setPointerCapture(down.pointerId);
    const drag = ({ clientX, clientY }) =>
      this.#put(name, { x: from.x + clientX - down.clientX, y: from.y + clientY - down.clientY });
    const letGo = () => {
      target.removeEventListener("pointermove", drag);
      if (this.line !== before) this.#rest();
    };
    target.addEventListener("pointermove", drag);
    target.addEventListener("lostpointercapture", letGo, { once: true });
  }

  // A disc around each training row, whose area is the row's loss.
  drawBeneath(pen) {
    const { markers, piles, spots, scene } = this.stage;
    const colour = `${scene.lossColour}${this.losses.length > 300 ? "1a" : "33"}`; // fainter where many overlap
    for (const { row, loss } of this.losses) {
      const own = piles ? piles.radiusOf(row) / this.stage.zoom : ROW_RADIUS;
      const radius = DISC * own * Math.sqrt(Math.min(loss, LARGEST_LOSS));
      if (radius > 3.5) markers.stamp(pen, markers.disc(colour, radius), spots[row]); // the row would hide a smaller one
    }
  }

  drawAbove(pen) {
    Object.assign(pen, { strokeStyle: this.stage.ink, lineWidth: 1.5, lineCap: "round", lineJoin: "round" });
    if (this.axes.length === 2) this.#drawSureLine(pen);
    pen.lineWidth = 3;
    for (const [name, push] of Object.entries(this.#pushes())) this.#drawArrow(pen, this.#shown(name), push);
  }

  get #normal() {
    return { x: Math.cos(this.pose.angle), y: Math.sin(this.pose.angle) };
  }

  #position(name) {
    const { x, y, width } = this.pose;
    const n = this.#normal;
    const [along, off] = { move: [0, 0], turn: [ARM, 0], steepen: [-ARM, width] }[name];
    if (this.axes.length === 1) return { x: x + off * n.x, y: this.stage.pixel(0, off ? 0.9 : 0.5).y };
    return { x: x + along * n.y + off * n.x, y: y - along * n.x + off * n.y };
  }

  #shown(name) {
    return this.#inside(this.#position(name));
  }

  #inside({ x, y }) {
    const { width, height } = this.stage.area;
    return { x: Math.max(0, Math.min(width, x)), y: Math.max(0, Math.min(height, y)) };
  }

  #nudge(name, event) {
    if (!NUDGES[event.key]) return;
    const [across, down] = NUDGES[event.key].map((sign) => sign * (event.shiftKey ? 12 : 2));
    const { x, y } = this.#shown(name);
    this.#put(name, { x: x + across, y: y + down });
    event.preventDefault();
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.#rest(), KEY_PAUSE);
  }

  #rest() {
    const line = this.line.map((value) => Number(value.toPrecision(LINK_DIGITS)));
    this.told.push(`${line}`);
    this.onRest(line);
  }

  #put(name, wanted) {
    const { pose } = this;
    const to = this.#inside(wanted);
    const [across, down] = [to.x - pose.x, to.y - pose.y];
    if (name === "move") Object.assign(pose, to);
    if (name === "turn") pose.angle = Math.atan2(across, -down);
    if (name === "steepen") {
      const width = across * this.#normal.x + down * this.#normal.y;
      pose.width = width < 0 ? Math.min(width, -1) : Math.max(width, 1);
    }
    this.#apply();
    this.stage.draw();
  }

  // From the pose to the line, the weights, their loss and the surface that the stage paints.
  #apply() {
    const { stage, pose, axes } = this;
    const { model, scene, area } = stage;
    const [across, down] = [this.#normal.x, this.#normal.y].map((part) => (part * SURE) / pose.width);
    const [[left, bottom], [right, top]] = scene.box;
    const slopes = [(across * area.width) / (right - left), (-down * area.height) / (top - bottom)].slice(
      0,
      axes.length,
    );
    this.through = stage.valuesAt(pose);
    this.line = [-slopes.reduce((sum, slope, axis) => sum + slope * this.through[axis], 0), ...slopes];

    this.weights = [this.line[0], ...axes.map(() => 0)];
    for (const [axis, j] of axes.entries()) {
      this.weights[0] += slopes[axis] * model.centre[j];
      this.weights[j + 1] = slopes[axis] * model.spread[j];
    }
    model.weights(0, 1).set(this.weights);
    const middle = this.#inPixels(this.line, { x: area.width / 2, y: area.height / 2 }).z;
    scene.surfaces[0].coefficients = [middle, (-down * area.height) / 2, (across * area.width) / 2, 0];

    this.verdict = judge(this.weights, this.training);
    this.losses = scene.rows.label.flatMap((y, row) => {
      const loss = this.training.classWeight[y] * logLoss(model.scoresOfRow(0, row)[1], y);
      return scene.rows.test[row] ? [] : [{ row, loss, count: scene.rows.count?.[row] ?? 1 }];
    });
    for (const [name, handle] of Object.entries(this.handles)) {
      const { x, y } = this.#shown(name);
      handle.style.translate = `${area.left + x}px ${area.top + y}px`;
      handle.classList.toggle("lr-flipped", x > area.width - 110);
    }
    this.onChange();
  }

  // A line's value at a pixel, and how much it rises for each pixel across and down.
  #inPixels([intercept, ...slopes], { x, y }) {
    const at = (pixel) =>
      slopes.reduce((sum, slope, axis) => sum + slope * this.stage.valuesAt(pixel)[axis], intercept);
    const z = at({ x, y });
    return { z, across: at({ x: x + 1, y }) - z, down: at({ x, y: y + 1 }) - z };
  }

  // For each handle, how fast the loss falls as it moves along the normal: the gradient, seen from that handle.
  #pushes() {
    const { model } = this.stage;
    const { pose, axes } = this;
    const { gradient } = this.verdict;
    // The loss's slope, were this amount added to the score at each pixel: a + b × (the pixel − the pose's point).
    const origin = axes.map((j) => model.centre[j]);
    const slopeOf = (a, b) => {
      const added = (values) => {
        const { x, y } = this.stage.pixel(values[0], values[1] ?? 0);
        return a + b.x * (x - pose.x) + b.y * (y - pose.y);
      };
      const rises = axes.map((j, axis) => added(origin.with(axis, origin[axis] + model.spread[j])) - added(origin));
      return rises.reduce((sum, rise, axis) => sum + rise * gradient[axes[axis] + 1], added(origin) * gradient[0]);
    };
    const n = this.#normal;
    const steep = SURE / pose.width;
    const pushes = {
      move: slopeOf(steep, { x: 0, y: 0 }),
      steepen: slopeOf(0, { x: (steep * n.x) / pose.width, y: (steep * n.y) / pose.width }),
    };
    if (axes.length === 2) pushes.turn = slopeOf(0, { x: (steep * n.y) / ARM, y: (-steep * n.x) / ARM });
    return pushes;
  }

  #drawSureLine(pen) {
    const { x, y } = this.#position("steepen");
    const [n, far] = [this.#normal, this.stage.area.width + this.stage.area.height];
    pen.setLineDash([2, 6]);
    pen.beginPath();
    pen.moveTo(x + far * n.y, y - far * n.x);
    pen.lineTo(x - far * n.y, y + far * n.x);
    pen.stroke();
    pen.setLineDash([]);
  }

  // `push` is in loss for each pixel. The arrow shrinks to nothing at the optimum.
  #drawArrow(pen, { x, y }, push) {
    const length = LONGEST_ARROW * Math.tanh(Math.sqrt(Math.abs(push) * 250));
    if (length < 6) return;
    const [start, end] = [14 * this.stage.zoom, 14 * this.stage.zoom + length];
    pen.save();
    pen.translate(x, y);
    pen.rotate(this.pose.angle + (push < 0 ? Math.PI : 0));
    pen.stroke(new Path2D(`M${start} 0H${end}m-8 -6l8 6l-8 6`));
    pen.restore();
  }
}
