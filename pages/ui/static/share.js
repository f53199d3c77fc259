// A link with its Copy button, and its QR code with a full-screen form.

const MARKUP = `
  <figure><img alt="QR code of the link"><figcaption></figcaption></figure>
  <textarea readonly rows="3" aria-label="Link"></textarea>
  <div><button class="copy">Copy the link</button><button class="enlarge">Show the code full screen</button></div>`;

export function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".share") ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(root, { className: "share", innerHTML: MARKUP });
  const [figure, image, caption, field, copy, enlarge] = root.querySelectorAll(
    "figure, img, figcaption, textarea, button",
  );
  field.value = data.link;
  caption.textContent = data.link;
  figure.hidden = !data.code;
  enlarge.hidden = !data.code || !document.fullscreenEnabled;
  if (data.code) image.src = data.code;

  // navigator.clipboard does not exist on a plain-http address, which is what a classroom has.
  copy.onclick = () => {
    field.select();
    copy.textContent = document.execCommand("copy") ? "Copied" : "Now press Ctrl+C";
  };
  enlarge.onclick = () => figure.requestFullscreen();
  figure.onclick = () => document.fullscreenElement && document.exitFullscreen();
}
