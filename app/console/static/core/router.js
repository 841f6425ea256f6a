// Shows the page that the address's fragment names. A page is an async function that returns elements.

import { failure, spinner } from "../widgets/states.js";
import { fill } from "./dom.js";

const main = document.querySelector("main");
let routes;
let latest;

/** `table` pairs patterns with pages, which are given the pattern's named groups and the `query`. */
export function start(table) {
  routes = table;
  addEventListener("hashchange", () => show({ arriving: true }));
  fill(main, spinner());
  refresh();
}

/** Loads the page again, keeping the focus and the scroll positions. */
export function refresh() {
  return show({ arriving: false });
}

/** Keeps a page's state in its address, so that it outlasts a refresh. */
export function remember(query) {
  const search = String(new URLSearchParams(query));
  history.replaceState(null, "", `#${address().path}${search && "?"}${search}`);
}

async function show({ arriving }) {
  const turn = (latest = Symbol());
  main.ariaBusy = "true";
  const content = await load().catch((error) => failure(error, refresh));
  if (turn !== latest) return;
  main.ariaBusy = "false";
  swap(content, arriving);
  if (arriving) scrollTo(0, 0);
  document.title = [main.querySelector("h1")?.textContent, "intentscope"].filter(Boolean).join(" · ");
  const section = address().path === "/aliases" ? "#/aliases" : "#/";
  for (const link of document.querySelectorAll(".masthead nav a"))
    link.ariaCurrent = link.hash === section ? "page" : null;
}

async function load() {
  const { path, query } = address();
  for (const [pattern, page] of routes) {
    const match = pattern.exec(path);
    if (match) return page({ ...match.groups, query });
  }
  throw new Error("There is no page at this address.");
}

/** Elements are matched with their successors by id. */
function swap(content, arriving) {
  const focused = document.activeElement;
  const hadFocus = main.contains(focused);
  const scrolled = [...main.querySelectorAll(".scroller")].map(({ id, scrollTop }) => [id, scrollTop]);
  fill(main, content);
  if (!scrolled.length) main.querySelector(".scroller [aria-current]")?.scrollIntoView({ block: "nearest" });
  for (const [id, top] of scrolled) document.getElementById(id)?.scrollTo({ top });
  if (hadFocus || arriving) {
    (document.getElementById(focused.id) ?? main.querySelector("h1"))?.focus({ preventScroll: true });
  }
}

function address() {
  const [path, search] = location.hash.slice(1).split("?");
  return { path, query: Object.fromEntries(new URLSearchParams(search)) };
}
