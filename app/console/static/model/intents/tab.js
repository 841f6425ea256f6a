// The list of intents, new ones first or folded into groups, beside the one that is chosen.

import * as api from "../../core/api.js";
import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { advance } from "../../core/router.js";
import { iconButton, searchBox } from "../../widgets/controls.js";
import { badge } from "../../widgets/display.js";
import { empty, loadInto } from "../../widgets/states.js";
import { conversationsView, everyRowView, intentView, setAsideView, unassignedView } from "./detail.js";
import { organize } from "./organizing.js";

const UNASSIGNED = "unassigned";
const SET_ASIDE = "set-aside";
const CONVERSATIONS = "conversations";
const EVERY_ROW = "all";
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

export async function intentsTab(workspace, { selected, query }) {
  const dismissed = await api.all(`${workspace.path}/intents`, { dismissed: true });

  async function view(id, search) {
    if (id === UNASSIGNED) return unassignedView(workspace, search);
    if (id === SET_ASIDE) return setAsideView(workspace, search);
    if (id === CONVERSATIONS) return conversationsView(workspace, search);
    if (id === EVERY_ROW) return everyRowView(workspace, search);
    const intent = workspace.byId.get(id) ?? dismissed.find((each) => each.id === id);
    if (intent) return intentView(workspace, intent, search);
    return h(
      "div.card",
      empty("This intent is gone", "It may have been merged into another. History lists the edits."),
    );
  }

  selected ??= workspace.intents[0]?.id ?? UNASSIGNED;
  const detail = h("div.stack", await view(selected, query.q));
  const list = intentList(workspace, dismissed, selected, (id) => loadInto(detail, () => view(id)));
  // An edit can reorder the list, and the page must come back to the same intent.
  if (location.hash === `${workspace.href}/intents`) history.replaceState(null, "", workspace.hrefOf(selected));
  return h("div.browser", list, detail);
}

/** One stop for the Tab key, however long it is: the arrow keys move within it. */
function intentList(workspace, dismissed, selected, show) {
  const { model } = workspace;
  const links = [];

  function link(id, content, size, keywords = []) {
    function onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      advance(element.href);
      mark(element);
      show(id);
    }
    const element = h(
      "a.entry",
      { id: `list-${id}`, href: workspace.hrefOf(id), onclick },
      content,
      size !== null && h("span.muted", number(size)),
    );
    element.dataset.words = [element.firstChild.textContent, ...keywords].join(" ").toLowerCase();
    links.push(element);
    return element;
  }

  function mark(current) {
    for (const each of links) each.ariaCurrent = each === current ? "true" : null;
    const stop = current && !current.hidden ? current : links.find(({ hidden }) => !hidden);
    for (const each of links) each.tabIndex = each === stop ? 0 : -1;
  }

  function filter(words) {
    for (const each of links) each.hidden = !each.dataset.words.includes(words.toLowerCase());
    for (const each of groups.querySelectorAll("details")) each.open = words || each.querySelector("[aria-current]");
    mark(links.find(({ ariaCurrent }) => ariaCurrent));
  }

  function onkeydown(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    const shown = links.filter(({ hidden }) => !hidden);
    const next = shown[shown.indexOf(event.target) + STEPS[event.key]];
    next?.closest("details")?.toggleAttribute("open", true);
    next?.focus();
    next?.click();
  }

  const group = (title, entries) => h("div.group", { role: "group", "aria-label": title }, h("h3", title), entries);
  const live = (intent) => link(intent.id, workspace.tag(intent.id), workspace.sizeOf(intent), intent.keywords);
  const isLoose = (intent) => !intent.group;
  const total = (size) => (workspace.isFiltered ? null : size);

  const sizeOf = ([, intents]) => intents.reduce((sum, intent) => sum + workspace.sizeOf(intent), 0);

  function fold([name, intents]) {
    const entry = (intent) => {
      const isNew = !intent.known && workspace.knownIntents.length > 0;
      const content = h("span.row", workspace.tag(intent.id), isNew && badge("New", "new"));
      return link(intent.id, content, workspace.sizeOf(intent), [name, ...intent.keywords]);
    };
    return h(
      "details.group",
      { open: intents.some(({ id }) => id === selected) },
      h("summary", h("span", name), h("span.muted", number(sizeOf([name, intents])))),
      intents.map(entry),
    );
  }

  const groups = h(
    "div.scroller",
    { id: "intent-list", onkeydown },
    [...workspace.groups].sort((a, b) => sizeOf(b) - sizeOf(a)).map(fold),
    group("New", workspace.newIntents.filter(isLoose).map(live)),
    group("Known", workspace.knownIntents.filter(isLoose).map(live)),
    group(
      "Dismissed",
      dismissed.map(({ id, name, keywords }) => link(id, h("s.intent", h("span", name)), null, keywords)),
    ),
    group("Other rows", [
      link(UNASSIGNED, h("span.intent", "Unassigned"), total(model.n_unassigned)),
      model.n_set_aside > 0 && link(SET_ASIDE, h("span.intent", "Set aside"), total(model.n_set_aside)),
      model.n_conversations > 0 &&
        link(CONVERSATIONS, h("span.intent.whole", "All conversations"), total(model.n_conversations)),
      link(EVERY_ROW, h("span.intent.whole", "All utterances"), total(model.n_utterances)),
    ]),
    h("p.no-match.muted", "No intent has that name or keyword."),
  );
  mark(links.find(({ id }) => id === `list-${selected}`));
  const tools = [searchBox("Filter intents", filter), iconButton("lines", "Edit several", () => organize(workspace))];
  return h("nav.card.intent-list", { "aria-label": "Intents" }, h("div.tools", tools), groups);
}
