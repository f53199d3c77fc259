// One playhead over a stage, headline numbers and timelines. It plays back what Python computed.
import { Bench } from "./bench.js";
import { Chart } from "./chart.js";
import { Digits } from "./digits.js";
import { element } from "./dom.js";
import { Equation } from "./equation.js";
import { Menus } from "./menus.js";
import { Stage } from "./stage.js";
import { Tiles } from "./tiles.js";
import { Transport } from "./transport.js";
import { Words } from "./words.js";

export class Player {
  constructor(parent, send) {
    Object.assign(this, { send, timelines: [] });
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
    const focused = this.root.querySelector(":focus");
    this.scene = scene;
    this.#keep("equation", () => new Equation(this.body));
    this.root.classList.toggle("lr-by-hand", Boolean(scene.bench));
    this.#showMenus();
    this.#showBench();
    if (scene.timeline) this.#play(before, ink);
    else this.#showStill(ink);
    this.root.dataset.run = scene.id;
    // The button that led here is gone, so the keyboard goes on from what took its place.
    if (focused && !focused.offsetParent)
      (this.bench?.hand.handles.move ?? this.transport?.toggle)?.focus({ preventScroll: true });
  }

  destroy() {
    clearTimeout(this.pending);
    document.removeEventListener("click", this.onClick, true);
    const { transport, bench, digits, words, stage, timelines } = this;
    for (const part of [transport, bench, digits, words, stage.chart, ...timelines]) part?.destroy();
    this.root.remove();
  }

  // A part exists for as long as the scene has an entry of its name.
  #keep(name, make) {
    if (this.scene[name]) this[name] ??= make();
    else {
      this[name]?.destroy();
      this[name] = null;
    }
    return this[name];
  }

  #showStill(ink) {
    this.#showStage(ink, 0);
    this.#keep("digits");
    this.#keep("words", () => new Words(this.root, this.stage, element(this.body, "div", "lr-right")));
    this.words?.show(this.scene.words);
    this.words?.draw(0);
  }

  #showStage(ink, frame) {
    const { scene, stage } = this;
    this.equation?.forget();
    stage.show(scene.stage, ink, frame);
    this.equation?.show(scene.equation, stage.model, scene.stage.classes, frame);
  }

  #play(before, ink) {
    if (!this.transport) this.#build();
    const { scene, transport } = this;
    const { pointer } = this.stage;
    const same = before?.timeline && scene.id === before.id && !before.running && scene.start === before.start;
    const wasPlaying = transport.playing;
    transport.load(scene.timeline.labels);

    // After an edit on the plane, or after watching it train, the result is what the visitor wants to see.
    const editing = (pointer.tool !== null || pointer.edited) && scene.stage.editable && !before?.bench;
    const toEnd = editing || this.watched === scene.id || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const frame = same ? Math.min(transport.frame, transport.last) : (scene.start ?? (toEnd ? transport.last : 0));
    this.watched = scene.running ? scene.id : null;
    pointer.edited = false;
    this.#showAction();
    this.#showStage(ink, frame);
    this.#fitTimelines();
    this.#keep("digits", () => new Digits(this.root, this.grid, this.menus.root));
    this.digits?.show(scene.digits, this.stage.model, scene.timeline.labels.length, ink);
    this.#keep("words", () => new Words(this.root, this.stage, this.grid));
    this.words?.show(scene.words);
    if (same ? wasPlaying : scene.start == null && !toEnd) transport.play(frame);
    else transport.hold(frame);
    this.#showTimelines();
  }

  #build() {
    this.transport = new Transport(this.top, (frame) => this.#draw(frame));
    this.transport.root.classList.add("lr-playback");
    this.action = element(this.transport.root, "button", "lr-action");
    const right = element(this.body, "div", "lr-right lr-playback");
    this.tiles = this.scene.tiles && new Tiles(right);
    this.grid = element(right, "div", "lr-timelines");
  }

  #fitTimelines() {
    const { timelines, scene } = this;
    while (timelines.length > scene.charts.length) timelines.pop().destroy();
    while (timelines.length < scene.charts.length) {
      const chart = new Chart(this.grid, this.send, { fills: true, onLayout: () => chart.cover(chart.window) });
      chart.window = element(chart.frame, "div", "lr-window");
      chart.veil = element(chart.window, "div", "lr-veil");
      timelines.push(chart);
    }
  }

  #showBench() {
    const { scene, stage } = this;
    this.#keep("bench", () => new Bench(this.body, this.top, stage, this.send, () => this.equation.draw(0)));
    stage.hand = this.bench?.hand;
    if (!this.bench) return;
    this.transport?.unload();
    this.root.dataset.settled = true;
    this.bench.show(scene.bench);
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
        if (scene !== this.scene) return;
        this.timelines[place].show({ figure: scene.charts[place] });
        this.#showTimelines(place + 1);
      });
    });
  }

  #showMenus() {
    const { menus = [], stage, invitation } = this.scene;
    const tools = new Map().set("inspect", null).set("move a point", "move");
    for (const [k, name] of stage.classes.entries()) tools.set(`add ${name}`, k);
    tools.set("remove a point", "remove");
    const choose = (place) => {
      this.stage.pointer.tool = [...tools.values()][place];
      this.root.dataset.tool = this.stage.pointer.tool ?? "";
    };
    const tell = ({ name, values }, place) => this.send({ [name]: values?.[place] ?? place });
    choose(0);
    this.menus.show([
      ...menus.map((entry) => ({ ...entry, onChange: (place) => tell(entry, place) })),
      ...(stage.editable ? [{ label: "Click to", options: [...tools.keys()], onChange: choose }] : []),
    ]);
    const onclick = () => this.send({ picture: "hand" });
    this.invitation ??= element(this.menus.root, "button", "", { textContent: "Be the optimizer", onclick });
    this.invitation.hidden = !invitation;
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

  // The curves are drawn whole, and a veil over the future slides back: no frame has to wait for Plotly.
  #draw(frame) {
    if (frame !== this.stage.frame) this.stage.draw(frame);
    for (const { veil } of this.timelines)
      veil.style.transform = `translateX(${100 * this.scene.timeline.fractions[frame]}%)`;
    this.tiles?.show(
      this.scene.tiles.map(({ label, value, note }) => [label, value[frame] ?? value[0], note[frame] ?? note[0]]),
    );
    this.equation?.draw(frame);
    this.digits?.draw(frame);
    this.words?.draw(frame);
    this.root.dataset.frame = frame;
  }
}
