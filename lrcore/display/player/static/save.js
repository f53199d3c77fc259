// The small control in a picture's corner that saves it as a file.
import { element } from "./dom.js";
import { savedCaption } from "./legend.js";
import { canvasesOf, chartAsPng, chartAsSvg, panelAsPng } from "./picture.js";
import { shape } from "./sheet.js";

const LABEL = "Save this picture";
const ICON = "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14";

export function offerChart(chart) {
  offer(chart.root, () => {
    if (!chart.figure) return {};
    const isPlain = !chart.figure.layout.scene && !canvasesOf(chart).length;
    const formats = { png: () => chartAsPng(chart), ...(isPlain && { svg: () => chartAsSvg(chart) }) };
    return { title: savedCaption(chart.figure).title, formats };
  });
}

export function offerPanel(panel) {
  offer(panel.root, () => ({ title: panel.title, formats: { png: () => panelAsPng(panel) } }));
}

// `onOffer` gives a title, and for each format a function that makes the file.
function offer(parent, onOffer) {
  parent.classList.add("lr-savable");
  const control = element(parent, "details", "lr-save");
  const opener = element(control, "summary", "", { title: LABEL, ariaLabel: LABEL });
  shape(shape(opener, "svg", { viewBox: "0 0 24 24", "aria-hidden": true }), "path", { d: ICON });
  const list = element(control, "div");
  const close = () => {
    control.open = false;
    opener.focus();
  };
  opener.onclick = () => {
    const { title, formats = {} } = onOffer();
    list.replaceChildren();
    for (const [format, make] of Object.entries(formats)) {
      const button = element(list, "button", "", { textContent: `Save as ${format.toUpperCase()}` });
      button.onclick = async () => {
        close();
        download(await make(), `${fileName(title)}.${format}`);
      };
    }
  };
  list.onmousedown = (event) => event.preventDefault(); // Safari gives a button no focus, and the list would close
  control.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  control.addEventListener("focusout", ({ relatedTarget }) => {
    if (!control.contains(relatedTarget)) control.open = false;
  });
}

// Only the title's words, so that users' text can neither name a folder nor change the ending.
function fileName(title) {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["picture"];
  return words.join("-").slice(0, 60);
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
