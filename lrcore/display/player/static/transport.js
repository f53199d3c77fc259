// The playhead: play, pause, step, scrub and speed, by pointer or keyboard.
import { element, menu, setText } from "./dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
const ICONS = {
  Play: "M8 5v14l11-7z",
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  "Step back": "M6 6h2v12H6zM18 6v12l-9-6z",
  "Step forward": "M16 6h2v12h-2zM6 6v12l9-6z",
};

function label(button, name) {
  if (button.title === name) return;
  Object.assign(button, { title: name, ariaLabel: name });
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
}

export class Transport {
  constructor(parent, onFrame) {
    Object.assign(this, { onFrame, frame: 0, position: 0, speed: 1, playing: false });
    this.root = element(parent, "div", "lr-transport");
    const button = (className, onclick) => element(this.root, "button", className, { onclick });
    this.toggle = button("lr-play", () => this.#toggle());
    label(
      button("lr-step", () => this.hold(this.frame - 1)),
      "Step back",
    );
    label(
      button("lr-step", () => this.hold(this.frame + 1)),
      "Step forward",
    );
    this.scrubber = element(this.root, "input", "", { type: "range", min: 0, ariaLabel: "Playhead" });
    this.scrubber.oninput = () => this.hold(+this.scrubber.value);
    this.readout = element(this.root, "span", "lr-readout");
    menu(
      this.root,
      "Speed",
      SPEEDS.map((speed) => `${speed}×`),
      SPEEDS.indexOf(1),
      (place) => {
        this.speed = SPEEDS[place];
      },
    );
    this.onKey = (event) => this.#key(event);
    document.addEventListener("keydown", this.onKey);
  }

  load(labels) {
    this.labels = labels;
    this.last = labels.length - 1;
    this.scrubber.max = this.last;
  }

  // There is nothing to play for now, so the keys do nothing.
  unload() {
    cancelAnimationFrame(this.request);
    Object.assign(this, { labels: null, playing: false });
  }

  play(from) {
    this.hold(from);
    this.playing = true;
    label(this.toggle, "Pause");
    const perSecond = Math.min(60, Math.max(3, this.last / 3)); // a short run is slowed, to be seen
    let before = null;
    const tick = (now) => {
      this.position += (Math.min(now - (before ?? now), 50) / 1000) * perSecond * this.speed;
      before = now;
      if (this.position >= this.last) return this.hold(this.last);
      if (Math.round(this.position) !== this.frame) this.#go(Math.round(this.position));
      this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  hold(frame) {
    cancelAnimationFrame(this.request);
    this.playing = false;
    label(this.toggle, "Play");
    this.position = Math.max(0, Math.min(this.last, frame));
    this.#go(this.position);
  }

  destroy() {
    cancelAnimationFrame(this.request);
    document.removeEventListener("keydown", this.onKey);
  }

  #go(frame) {
    this.frame = frame;
    this.scrubber.value = frame;
    setText(this.readout, this.labels[frame]);
    this.onFrame(frame);
  }

  #toggle() {
    if (this.playing) this.hold(this.frame);
    else this.play(this.frame === this.last ? 0 : this.frame);
  }

  // Keys that another control would use are left to it.
  #key(event) {
    const busy = event.target.closest("input, select, textarea, button, a, summary, canvas, [role=slider], [role=tab]");
    const mine =
      this.root.contains(busy) && busy.tagName !== "SELECT" && !(busy.tagName === "BUTTON" && event.key === " ");
    if (!this.labels || (busy && !mine) || event.ctrlKey || event.metaKey || event.altKey) return;
    const frame = { ArrowLeft: this.frame - 1, ArrowRight: this.frame + 1, Home: 0, End: this.last }[event.key];
    if (frame !== undefined) this.hold(frame);
    else if (event.key === " ") this.#toggle();
    else return;
    event.preventDefault();
  }
}
