// Streamlit inlines this file on every rerun, so it only fetches the rest. Python fills in the words in capitals.
const address = (folder, file) => new URL(`component/${folder}/${file}`, document.baseURI).href;

function add(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

const ready = Promise.all([
  import(address("PLAYER", "mount.js")),
  add("script", { src: address("PLOTLY", "plotly.min.js") }),
  ..."SHEETS".split(" ").map((sheet) => add("link", { rel: "stylesheet", href: address("PLAYER", sheet) })),
]);

export default async function (component) {
  const [{ mount }] = await ready;
  return component.data ? mount(component) : undefined;
}
