// What the views of jobs and comparisons share.

import { get, ifThere, path } from "../lib/api.js";
import { duration } from "../lib/format.js";
import { axis } from "../lib/plots.js";

export const isActive = ({ status }) => status === "queued" || status === "running";

export const jobSeconds = ({ started_at, finished_at }) =>
  duration(started_at && finished_at && (Date.parse(finished_at) - Date.parse(started_at)) / 1000);

export async function targetUnit({ request, target }) {
  const source = await ifThere(get(path`/datasets/${request.lab_dataset_id ?? request.dataset_id}`));
  return source?.columns.find(({ name }) => name === target)?.unit;
}

export const logAxis = (title) => axis(title, { type: "log", tickformat: ",.4~g", nticks: 4 });
