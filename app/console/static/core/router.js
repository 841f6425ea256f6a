// Shows the page that the address's fragment names. A page is an async function that returns elements.

import { failure, spinner } from "../widgets/states.js";
import { fill, refocus } from "./dom.js";

const main = document.querySelector("main");
let routes;
let latest;
/** The address has changed, and the old page is still on show. */
let leaving = false;

/** `table` pairs patterns with pages, which are given the pattern's named groups and the `query`. */
export function start(table) {
  routes = table;
  addEventListener("hashchange", () => {
    leaving = true;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    refresh();
  });
  fill(main, spinner());
  refresh();
}

/** Moves to the address of a view that the page shows by itself. A load under way would bring back the old view. */
export function advance(href) {
  history.pushState(null, "", href);
  if (main.ariaBusy === "true") refresh();
}

/** Keeps an element's state in the address, so that it outlasts a refresh, unless its page has been left. */
export function remember(element, query) {
  if (leaving || !element.isConnected) return;
  const search = String(new URLSearchParams(query));
  history.replaceState(null, "", `#${address().path}${search && "?"}${search}`);
}

/** Loads the page again, keeping the focus and the scroll positions. */
export async function refresh() {
  const turn = (latest = Symbol());
  main.ariaBusy = "true";
  const content = await load().catch((error) => failure(error, refresh));
  if (turn !== latest) return;
  main.ariaBusy = "false";
  swap(content);
  if (leaving) scrollTo(0, 0);
  leaving = false;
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
function swap(content) {
  const focused = document.activeElement;
  const hadFocus = main.contains(focused);
  const scrolled = [...main.querySelectorAll(".scroller")].map(({ id, scrollTop }) => [id, scrollTop]);
  fill(main, content);
  if (!scrolled.length) main.querySelector(".scroller [aria-current]")?.scrollIntoView({ block: "nearest" });
  for (const [id, top] of scrolled) document.getElementById(id)?.scrollTo({ top });
  if (hadFocus || leaving) refocus(focused.id);
}

function address() {
  const [path, search] = location.hash.slice(1).split("?");
  return { path, query: Object.fromEntries(new URLSearchParams(search)) };
}
