// A training job, with its error curves as they grow.

import { get, path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, labelled, percent, quantity, words } from "../lib/format.js";
import { axis, line, MUTED, plot } from "../lib/plots.js";
import { poll } from "../lib/polling.js";
import { go, link, linkTo, remember } from "../lib/router.js";
import { when } from "../lib/time.js";
import { badge, bullets, button, card, facts, heading, paged, problem, prose } from "../lib/widgets.js";
import { isActive, jobSeconds, logAxis, targetUnit } from "../parts/jobs.js";

export async function job(page) {
  const route = path`/jobs/${page.id}`;
  const first = await get(route);
  const unit = await targetUnit(first);
  const [actions, notice, state] = [h("div.row"), h("div"), h("section.card")];
  const chart = plot(page, "Error at each iteration", 380);

  const refresh = async (signal) => {
    const now = await get(route, {}, signal);
    const history = await get(`${route}/history`, { points: 2000 }, signal);
    if (now.model_id && page.query.has("next")) {
      // Going back then shows the curves.
      remember({});
      go(["models", now.model_id]);
      return false;
    }
    fill(notice, now.error && problem(new Error(now.error)));
    fill(
      actions,
      isActive(now) && button("Cancel training", () => send("POST", `${route}/cancel`)),
      now.model_id && h("a.button.primary", { href: link(["models", now.model_id]) }, "Open the model"),
    );
    fill(
      state,
      facts([
        [
          "Status",
          badge(now.status),
          now.status === "queued" ? "Waiting for a worker" : now.stop_reason && words(now.stop_reason),
        ],
        isActive(now) ? ["Budget used", percent(now.progress)] : ["Took", jobSeconds(now)],
        ["Iterations", count(history.iteration.at(-1) ?? 0)],
        ["Training RMSE", quantity(history.train_rmse.at(-1), unit)],
        ["Validation RMSE", quantity(history.validation_rmse.at(-1), unit)],
      ]),
      isActive(now) && h("progress", { value: now.progress, "aria-label": "Budget used" }),
    );
    await chart.draw(figure(history, unit));
    return isActive(now);
  };

  const { request, notes } = first;
  const again = { dataset: request.dataset_id, labs: request.lab_dataset_id, target: first.target };
  const about = [
    `Method ${first.method} · asked for at ${when(first.created_at)} · `,
    linkTo(["train"], "train again", again),
  ];
  const left = paged(10, (items) => bullets(items.map(({ message }) => prose(message))));
  page.show(
    `Training ${first.target}`,
    heading(`Training ${first.target}`, about, actions),
    notice,
    state,
    card("Error curves", chart),
    notes.length > 0 && card("Rows and tags", left.show(notes)),
  );
  if (await refresh()) poll(page, 500, refresh, (error) => fill(notice, problem(error)), 30_000);
}

function figure({ iteration, train_rmse, validation_rmse }, unit) {
  const few = iteration.length < 40 ? { mode: "lines+markers" } : {};
  return {
    data: [
      line("Training", iteration, train_rmse, { color: MUTED, dash: "dot" }, few),
      line("Validation", iteration, validation_rmse, { width: 2 }, few),
    ],
    layout: {
      showlegend: true,
      hovermode: "x",
      xaxis: axis("Iteration", { rangemode: "nonnegative", dtick: iteration.length < 12 ? 1 : undefined }),
      yaxis: logAxis(labelled("RMSE", unit)),
    },
  };
}
