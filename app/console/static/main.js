// The console's addresses, each with the page that it shows.

import { aliasesPage } from "./aliases/page.js";
import { offerToForgetKey } from "./core/key.js";
import { start } from "./core/router.js";
import { corpusPage } from "./corpora/corpus.js";
import { homePage } from "./corpora/home.js";
import { modelPage } from "./model/page.js";

offerToForgetKey(document.getElementById("forget-key"));
start([
  [/^\/?$/, homePage],
  [/^\/aliases$/, aliasesPage],
  [/^\/corpora\/(?<corpusId>\w+)$/, corpusPage],
  [/^\/models\/(?<modelId>\w[\w.-]*)(\/(?<tab>\w+)(\/(?<selected>\w+))?)?$/, modelPage],
]);
