// A list of the API, a page at a time, with search.

import * as api from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { remember } from "../../core/router.js";
import { button, searchBox } from "../../widgets/controls.js";
import { empty, loadInto } from "../../widgets/states.js";

const PAGE = 50;

/** Gives the element that holds the page, and the search box. `show` turns a page's items into elements. */
export async function pages(path, filter, search, show) {
  /** `cursors` lead to each page up to this one, since the API pages only forwards. */
  async function page(q, cursors = [null]) {
    const { items, next_cursor } = await api.get(path, { ...filter, q, limit: PAGE, cursor: cursors.at(-1) });
    if (!items.length) return q ? empty("No match", `No text here contains “${q}”.`) : empty("No rows here");

    async function turn(to) {
      const turned = await page(q, to);
      if (!footer.isConnected) return; // A search has replaced this page meanwhile.
      fill(results, turned);
      results.focus({ preventScroll: true });
      results.parentNode.scrollIntoView();
    }

    const first = (cursors.length - 1) * PAGE;
    const footer = h(
      "footer.row.spread",
      h("span.muted", `Rows ${number(first + 1)}–${number(first + items.length)}`),
      h(
        "div.row",
        cursors.length > 1 && button("Previous", () => turn(cursors.slice(0, -1))),
        next_cursor && button("Next", () => turn([...cursors, next_cursor])),
      ),
    );
    return [show(items), footer];
  }

  function find(q) {
    remember(results, api.given({ q }));
    loadInto(results, () => page(q));
  }

  const results = h("div", { tabindex: -1 }, await page(search ?? ""));
  return { results, box: searchBox("Search these rows", find, search ?? "") };
}
