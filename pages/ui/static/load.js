// Streamlit inlines this file on every rerun, so it only fetches the rest. Python fills in the names.
const ready = import(new URL("component/PAGE/MODULE.js", document.baseURI).href);

export default async (component) => (await ready).mount(component);
