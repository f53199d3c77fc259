// What a mouse or a finger does on the stage: point at a row, pick it, and add, move or remove a point.
import { Tip } from "./tip.js";

const REACH = 14; // pixels within which the pointer is on a row
const GRIP = 8; // and within which a mouse takes hold of one without being asked to
const SLIP = 4; // pixels that a click may move without becoming a drag

export class Pointer {
  constructor(stage, send) {
    Object.assign(this, { stage, send, at: null, held: null });
    this.tool = null; // "move", "remove", the number of a class to add, or null to inspect
    this.tip = new Tip(stage.chart.frame);
    const { over } = stage;
    over.onpointerdown = (event) => this.#press(event);
    over.onpointermove = (event) => this.#move(event);
    over.onpointerup = () => this.#release();
    over.onpointercancel = () => this.#putBack();
    over.onpointerleave = (event) => event.pointerType === "mouse" && this.#point(null);
    over.onclick = (event) => this.#click(event);
  }

  // The rows have been replaced.
  forget() {
    this.held = null;
  }

  explain() {
    const { at, stage } = this;
    const { scene, model, frame, area } = stage;
    if (!at || !model || this.held?.moved) return this.tip.hide();
    const row = this.#nearest(at, REACH);
    const z = stage.surfaces.scoresAt(at, frame);
    const inFrame = { x: area.left + at.x, y: area.top + at.y };
    if (row !== null) this.tip.showRow(scene, model, frame, row, inFrame);
    else if (z) this.tip.showSpot(scene, z, inFrame);
    else this.tip.hide();
  }

  #point(at) {
    this.at = at;
    this.stage.over.classList.toggle("lr-grip", Boolean(at) && !this.tool && this.#movable(at, GRIP) !== null);
    this.explain();
  }

  #nearest({ x, y }, reach, wanted = () => true) {
    let [nearest, least] = [null, reach];
    const { spots = [], piles } = this.stage;
    for (const [row, spot] of spots.entries()) {
      const distance = piles ? piles.distance(row, spot, { x, y }) : Math.hypot(spot.x - x, spot.y - y);
      if (distance < least && wanted(row)) [nearest, least] = [row, distance];
    }
    return nearest;
  }

  // On a slice a row of the table would lose its other values, and a counted one its cases. Then only added points move.
  #movable(at, reach) {
    const { scene, model } = this.stage;
    if (!scene.editable) return null;
    const { id, test, count } = scene.rows;
    return this.#nearest(at, reach, (row) => id[row] < 0 || (model.inputs <= 2 && !count && !test[row]));
  }

  // A finger moves a point only with the tool for it: otherwise it scrolls the page.
  #press(event) {
    const at = { x: event.offsetX, y: event.offsetY };
    const byMouse = event.pointerType === "mouse" && event.button === 0 && this.tool === null;
    const row = this.tool === "move" || byMouse ? this.#movable(at, byMouse ? GRIP : 2 * REACH) : null;
    if (row !== null) {
      const { x, y } = this.stage.scene.rows;
      this.held = { row, from: at, home: [x[row], y[row]], moved: false };
      this.stage.over.setPointerCapture(event.pointerId);
    } else if (byMouse) this.stage.hand?.grab("move", event);
    this.#point(at);
  }

  #move(event) {
    const { held, stage } = this;
    const at = { x: event.offsetX, y: event.offsetY };
    if (!held) return this.#point(event.buttons && event.pointerType === "mouse" ? null : at);
    held.moved ||= Math.hypot(at.x - held.from.x, at.y - held.from.y) > SLIP;
    if (!held.moved) return;
    const { width, height } = stage.area;
    const [x, y] = stage.valuesAt({ x: Math.max(0, Math.min(width, at.x)), y: Math.max(0, Math.min(height, at.y)) });
    this.#putAt([x, stage.scene.kind === "line" ? held.home[1] : y]);
  }

  #putAt([x, y]) {
    const { rows } = this.stage.scene;
    [rows.x[this.held.row], rows.y[this.held.row]] = [x, y];
    this.stage.draw();
  }

  #putBack() {
    if (this.held) this.#putAt(this.held.home);
    this.held = null;
  }

  #release() {
    const { held } = this;
    const { rows, added } = this.stage.scene;
    this.held = null;
    if (!held?.moved) return;
    const { row } = held;
    this.at = null;
    this.edited = true;
    this.send({ move: { row: rows.id[row], of: added, to: [rows.label[row], rows.x[row], rows.y[row]] } });
  }

  #click({ offsetX: x, offsetY: y }) {
    const { rows, picked, editable, added } = this.stage.scene;
    if (picked !== undefined) {
      const row = this.#nearest({ x, y }, 3 * REACH, (candidate) => !rows.test[candidate]);
      if (row !== null) this.send({ pick: rows.id[row], label: rows.label[row] });
    } else if (editable && this.tool === "remove") {
      const row = this.#nearest({ x, y }, REACH);
      if (row !== null) this.send({ remove: { row: rows.id[row], of: added } });
    } else if (editable && Number.isInteger(this.tool)) {
      this.send({ add: [this.tool, ...this.stage.valuesAt({ x, y })] });
    }
  }
}
