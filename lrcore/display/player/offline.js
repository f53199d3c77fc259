// Starts the player in a page that has no server. offline.py puts this at the end of that page.
import { mount } from "./mount.js";

function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// A notebook cannot know how tall the player is at the reader's width, so the page sizes its own frame.
if (frameElement) {
  document.documentElement.classList.add("framed");
  new ResizeObserver(() => {
    frameElement.style.height = `${document.body.offsetHeight + 1}px`;
  }).observe(document.body);
}

const [plotly, data] = await Promise.all([unpacked("plotly").text(), unpacked("scene").arrayBuffer()]);
document.head.append(Object.assign(document.createElement("script"), { text: plotly }));

const show = () => mount({ parentElement: document.querySelector("main"), data, setTriggerValue() {} });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
show();
