// One playhead over a stage, headline numbers and timelines. It plays back what Python computed.
import { Chart } from "./chart.js";
import { element, setText } from "./dom.js";
import { Menus } from "./menus.js";
import { Stage } from "./stage.js";
import { Transport } from "./transport.js";

export class Player {
  constructor(parent, send) {
    Object.assign(this, { send, timelines: [], tiles: [] });
    this.root = element(parent, "div", "lr-player");
    this.top = element(this.root, "div", "lr-top");
    this.body = element(this.root, "div", "lr-body");
    this.left = element(this.body, "div", "lr-left");
    this.stage = new Stage(this.left, send);
    this.menus = new Menus(this.left);
    // Pausing costs the server nothing; it hears where the playhead is only when Share is opened.
    this.onClick = ({ target }) => target.closest(".st-key-share") && this.#tellPlayhead();
    document.addEventListener("click", this.onClick, true);
  }

  show(scene, ink) {
    const before = this.scene;
    this.scene = scene;
    const same = before && scene.id === before.id && !before.running && scene.start === before.start;
    if (!scene.timeline) return this.stage.show(scene.stage, ink, 0);
    if (!this.transport) this.#build();
    const { transport, stage } = this;
    const wasPlaying = transport.playing;
    transport.load(scene.timeline.labels);

    this.#showMenus();
    // After a click on the plane, or after watching it train, the result is what the visitor wants to see.
    const editing = stage.brush !== null && scene.stage.editable;
    const toEnd = editing || this.watched === scene.id || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const frame = same ? Math.min(transport.frame, transport.last) : (scene.start ?? (toEnd ? transport.last : 0));
    this.watched = scene.running ? scene.id : null;
    this.#showAction();
    stage.show(scene.stage, ink, frame);
    if (same ? wasPlaying : scene.start == null && !toEnd) transport.play(frame);
    else transport.hold(frame);
    this.root.dataset.run = scene.id;
    this.#showTimelines();
  }

  destroy() {
    clearTimeout(this.pending);
    document.removeEventListener("click", this.onClick, true);
    this.transport?.destroy();
    for (const chart of [this.stage.chart, ...this.timelines]) chart.destroy();
    this.root.remove();
  }

  #build() {
    this.transport = new Transport(this.top, (frame) => this.#draw(frame));
    this.action = element(this.transport.root, "button", "lr-action");
    const right = element(this.body, "div", "lr-right");
    const tiles = this.scene.tiles && element(right, "div", "lr-tiles");
    this.tiles = (this.scene.tiles ?? []).map(() => {
      const tile = element(tiles, "div", "lr-tile");
      return { label: element(tile, "span"), value: element(tile, "strong"), note: element(tile, "span") };
    });
    const grid = element(right, "div", "lr-timelines");
    this.timelines = this.scene.charts.map(() => {
      const chart = new Chart(grid, this.send, { fills: true, onLayout: () => this.#placeVeil(chart) });
      chart.window = element(chart.frame, "div", "lr-window");
      chart.veil = element(chart.window, "div", "lr-veil");
      return chart;
    });
  }

  // Plotly takes a few frames for each chart, so the stage goes on screen first and the timelines follow one by one.
  #showTimelines(place = 0) {
    clearTimeout(this.pending);
    this.root.dataset.settled = place === this.timelines.length;
    if (place === this.timelines.length) return;
    const { scene } = this;
    requestAnimationFrame(() => {
      if (scene !== this.scene || !this.root.isConnected) return;
      this.pending = setTimeout(() => {
        this.timelines[place].show({ figure: scene.charts[place] });
        this.#showTimelines(place + 1);
      });
    });
  }

  #showMenus() {
    const { menus = [], stage } = this.scene;
    const brushes = [null, ...stage.classes.keys(), "remove"];
    const choose = (place) => {
      this.stage.brush = brushes[place];
      this.root.classList.toggle("lr-editing", place > 0);
    };
    const options = ["inspect", ...stage.classes.map((name) => `add ${name}`), "remove a point"];
    choose(0);
    this.menus.show([
      ...menus.map((entry) => ({ ...entry, onChange: (place) => this.send({ [entry.name]: place }) })),
      ...(stage.editable ? [{ label: "Click to", options, onChange: choose }] : []),
    ]);
  }

  #tellPlayhead() {
    if (!this.scene.inspectable) return;
    const { playing, frame, last } = this.transport;
    this.send({ playhead: playing || frame === last ? null : this.scene.timeline.updates[frame] });
  }

  #showAction() {
    const { running, timeline } = this.scene;
    this.action.hidden = !running && !this.scene.inspectable;
    this.action.textContent = running ? "Stop training" : "Explain this step";
    this.action.onclick = () =>
      this.send(running ? { stop: true } : { inspect: timeline.updates[this.transport.frame] });
  }

  #placeVeil(chart) {
    for (const [side, pixels] of Object.entries(chart.area)) chart.window.style[side] = `${pixels}px`;
  }

  // The curves are drawn whole, and a veil over the future slides back: no frame has to wait for Plotly.
  #draw(frame) {
    if (frame !== this.stage.frame) this.stage.draw(frame);
    for (const { veil } of this.timelines)
      veil.style.transform = `translateX(${100 * this.scene.timeline.fractions[frame]}%)`;
    this.tiles.forEach((nodes, place) => {
      const { label, value, note } = this.scene.tiles[place];
      setText(nodes.label, label);
      setText(nodes.value, value[frame] ?? value[0]);
      setText(nodes.note, note[frame] ?? note[0]);
    });
    this.root.dataset.frame = frame;
  }
}
