// Follows the jobs that have no model yet: waiting, running, failed or cancelled.

import * as api from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { duration, moment, percent, sentence } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button } from "../widgets/controls.js";
import { card } from "../widgets/display.js";
import { notice } from "../widgets/states.js";
import { toast } from "../widgets/toast.js";

const POLL_MS = 700;
const ACTIVE = ["queued", "running"];

export function jobCards(jobs) {
  return jobs
    .filter(({ status }) => status !== "succeeded")
    .map((job) => (ACTIVE.includes(job.status) ? active(job) : ended(job)));
}

function active(job) {
  const [stage, remaining, warning] = [h("strong", { role: "status" }), h("span.muted"), h("div.problem")];
  const bar = h("progress", { max: 1, "aria-label": "Progress" });
  const cancel = button("Cancel job", () => api.post(`v1/jobs/${job.id}/cancel`).then(refresh), {
    id: `cancel-${job.id}`,
  });
  const element = jobCard(
    "Job in progress",
    job,
    h("div.row.spread", h("div.row", stage, remaining), cancel),
    bar,
    warning,
  );

  function show(now) {
    // A screen reader would announce even an unchanged stage.
    if (stage.textContent !== sentence(now.stage)) fill(stage, sentence(now.stage));
    fill(remaining, percent(now.progress), now.eta_seconds > 0 && ` · about ${duration(now.eta_seconds)} left`);
    fill(warning, now.warning && notice("warning", now.warning));
    bar.value = now.progress;
  }

  async function poll() {
    if (!element.isConnected) return;
    try {
      const now = await api.get(`v1/jobs/${job.id}`);
      if (!ACTIVE.includes(now.status)) return announce(now);
      show(now);
    } catch (error) {
      // The job outlives a restart of the service, so only a refusal ends the watch.
      fill(warning, notice("warning", error.message));
      if (error.status >= 400 && error.status < 500) return;
    }
    setTimeout(poll, POLL_MS);
  }

  function announce({ model_id }) {
    if (model_id) toast("The model is ready.", h("a.button", { href: `#/models/${model_id}` }, "Open"));
    if (element.isConnected) refresh();
  }

  show(job);
  setTimeout(poll, POLL_MS);
  return element;
}

function ended(job) {
  const clear = button("Clear", () => api.remove(`v1/jobs/${job.id}`).then(refresh));
  return jobCard(
    `Job ${job.status}`,
    job,
    notice(job.error ? "error" : "info", job.error ?? "No model was made.", clear),
  );
}

function jobCard(title, job, ...content) {
  return card(
    { title, aside: `${job.method} · ${job.encoder} · ${moment(job.created_at)}` },
    h("div.stack.padded", content),
  );
}
