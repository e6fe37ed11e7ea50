// The periods that a user has chosen to leave out of a dataset. This browser keeps them until a job is given them.

import { fill, h } from "../lib/dom.js";
import { spell } from "../lib/time.js";
import { button } from "../lib/widgets.js";

const key = (datasetId) => `softsense.exclude.${datasetId}`;

export const excluded = (datasetId) => JSON.parse(localStorage.getItem(key(datasetId))) ?? [];

export function setExcluded(datasetId, periods) {
  localStorage.setItem(key(datasetId), JSON.stringify(periods));
}

export function listExcluded(element, datasetId, onChange) {
  const chip = ({ start, end }) => {
    const text = `${spell(start)} to ${spell(end)}`;
    const restore = () => {
      setExcluded(
        datasetId,
        excluded(datasetId).filter((other) => other.start !== start || other.end !== end),
      );
      listExcluded(element, datasetId, onChange);
      return onChange?.();
    };
    return h("span.chip", text, button("×", restore, { "aria-label": `Restore ${text}`, title: "Restore" }));
  };
  const periods = excluded(datasetId);
  return fill(
    element,
    periods.length > 0 && h("div.row.chips", h("span.hint", "Left out of training:"), periods.map(chip)),
  );
}
