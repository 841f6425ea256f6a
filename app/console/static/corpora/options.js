// Fields for the reader's options, made from the API's own schema so that a new option needs no change here.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { field, select } from "../widgets/controls.js";

const NOT_OPTIONS = ["file", "dry_run"];
const AUTOMATIC = "Automatic";

export async function readerOptions() {
  const { properties } = (await api.get("openapi.json")).components.schemas.FileForm;
  const options = Object.entries(properties)
    .filter(([name]) => !NOT_OPTIONS.includes(name))
    .map(([name, schema]) => {
      const control = controlFor(name, schema);
      return { name, control, element: field(sentence(name), control, schema.description?.replaceAll("`", "")) };
    });
  const askedFor = h("div.fields");
  const others = h(
    "details",
    h("summary", "Reader options"),
    h(
      "div.fields",
      options.map(({ element }) => element),
    ),
  );

  return {
    element: h("div.stack", askedFor, others),
    values: () => Object.fromEntries(options.map(({ name, control }) => [name, control.value])),
    /** A refusal names the options that would settle it, as `text_column` or `format=text`. */
    bringForward(message) {
      const mention = ({ name }) => message.search(new RegExp(`\`${name}[\`=]`));
      const named = options.filter((option) => mention(option) >= 0).sort((a, b) => mention(a) - mention(b));
      askedFor.prepend(...named.map(({ element }) => element));
      named[0]?.control.focus();
    },
  };
}

function controlFor(name, schema) {
  if (schema.enum)
    return select(
      name,
      schema.enum.map((value) => [value, sentence(value)]),
      schema.default,
    );
  if (schema.anyOf?.[0].type === "boolean")
    return select(name, [
      ["", AUTOMATIC],
      ["true", "Yes"],
      ["false", "No"],
    ]);
  return h("input", { name, placeholder: AUTOMATIC, autocomplete: "off" });
}
