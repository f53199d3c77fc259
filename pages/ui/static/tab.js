// The browser tab's side of a visit: its history and its storage. session/tab.py is the other side.
// This is the one script that reaches past Streamlit's API.

// Streamlit writes two entries for a page change, and lets a late answer overwrite the entry that Back went to.
// So its writes are ignored, and entries are made here alone.
const push = history.pushState.bind(history);
const replace = history.replaceState.bind(history);
history.pushState = history.replaceState = () => {};

const STORAGE = "lrcore";
const report = { to: null, serial: 0, address: null, memory: null };
let listener = null;
let answer = null;
let justLanded = true; // the next answer describes the entry that we are on, not a new one

function storage() {
  try {
    return sessionStorage;
  } catch {
    return {}; // the visitor has blocked it
  }
}

// For forms.css. A mark on the root does not flicker when the page changes, and costs less than :has().
function markForm() {
  document.documentElement.dataset.show = new URLSearchParams(location.search).get("show") ?? "page";
}
markForm();

// A report is state, not an event: it goes along with every later request, so it cannot be lost or overtaken.
function send() {
  listener?.setStateValue("report", { ...report });
}

addEventListener("popstate", () => {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  report.address = { page: location.pathname.split("/").at(-1), query };
  report.serial++;
  justLanded = true;
  send();
});

// After a long break the server has forgotten the visit, and must hear of it before the visitor's next click.
new MutationObserver(([{ target }]) => target.dataset.testConnectionState === "CONNECTED" && send()).observe(
  document.querySelector("[data-testid=stApp]"),
  { attributeFilter: ["data-test-connection-state"] },
);

addEventListener(
  "click",
  (event) => {
    const link = event.target.closest("[data-testid=stSidebar] a, [data-testid=stHeader] a");
    // Streamlit would run the same page again without its widgets' values, and so could drop the latest change.
    if (link?.ariaCurrent === "page" && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      event.stopPropagation();
    }
    // On a phone the pages are in a drawer, which would stay open over the chosen one.
    if (link?.closest("[data-testid=stSidebar]"))
      setTimeout(() => document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click());
  },
  true,
);

function greet(token) {
  const memory = JSON.parse(storage()[STORAGE] ?? "null");
  Object.assign(report, { to: token, serial: memory ? 1 : 0, address: null, memory });
  justLanded = true;
  if (memory) send();
}

function record({ page, query, memory }) {
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => name.startsWith("embed"));
  const search = new URLSearchParams([...Object.entries(query), ...kept]);
  const url = new URL(`./${page}?${search}`, location.href).href;
  if (justLanded) replace(null, "", url);
  else if (url !== location.href) push(null, "", url);
  justLanded = false;
  markForm();
  document.documentElement.dataset.page = page; // for dock.css
  report.memory = null;
  storage()[STORAGE] = JSON.stringify(memory);
}

// Mounted twice: without data above every page, to report; and with data within the page, to hear the answer.
export function mount(component) {
  if (component.data) answer = component.data;
  else listener = component;
  if (!listener || !answer) return;
  if (answer.memory.token !== report.to) greet(answer.memory.token);
  const current = answer.serial === report.serial; // otherwise it was made before the latest Back or Forward
  if (current) record(answer);
}
