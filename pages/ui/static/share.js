// A link with its Copy button, and either its QR code with a full-screen form or the HTML that embeds it.

const MARKUP = `
  <figure><img alt="QR code of the link"><figcaption></figcaption></figure>
  <textarea readonly rows="3" aria-label="Link"></textarea>
  <div><button class="copy">Copy the link</button><button class="enlarge">Show the code full screen</button></div>`;
const FRAME_MARKUP = `
  <span>Paste this into your course's page:</span>
  <textarea readonly rows="7" aria-label="HTML to embed"></textarea>
  <div><button>Copy the HTML</button></div>`;

// navigator.clipboard does not exist on a plain-http address, which is what a classroom has.
function offer(text, field, button) {
  field.value = text;
  button.onclick = () => {
    field.select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Now press Ctrl+C";
  };
}

export function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".share") ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(root, { className: "share", innerHTML: data.frame ? MARKUP + FRAME_MARKUP : MARKUP });
  const [figure, image, caption, field, copy, enlarge, frameField, frameCopy] = root.querySelectorAll(
    "figure, img, figcaption, textarea, button",
  );
  offer(data.link, field, copy);
  if (data.frame) offer(data.frame, frameField, frameCopy);

  caption.textContent = data.link;
  figure.hidden = !data.code;
  enlarge.hidden = !data.code || !document.fullscreenEnabled;
  if (data.code) image.src = data.code;
  enlarge.onclick = () => figure.requestFullscreen();
  figure.onclick = () => document.fullscreenElement && document.exitFullscreen();
}
