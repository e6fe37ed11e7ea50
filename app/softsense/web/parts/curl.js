// The calls that a plant system makes, ready to copy.

import { session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, cardWith, hint, prose, toggle } from "../lib/widgets.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// The values are null, so that a line which is run unchanged puts no made-up number into a live sensor.
const CALLS = {
  Read: ["", () => null, "The estimate is in `latest`. Use its value only with its status."],
  "Send a reading": [
    "/readings",
    ({ inputs }) => ({ rows: [Object.fromEntries(inputs.map((tag) => [tag, null]))] }),
    "Put each tag's value in place of null. The answer is the estimate.",
  ],
  "Send a lab": [
    "/labs",
    () => ({ sample_id: null, sampled_at: null, value: null }),
    "Put the id, the sample time and the result in place of null.",
  ],
};

/** A card with a `draw`. */
export function curlCard(live) {
  const [command, help, copied] = [h("pre", { tabindex: 0 }), hint(), h("span.hint", { role: "status" })];
  let chosen = live.sensor.latest ? "Read" : "Send a reading";
  const draw = () => {
    const [ending, example, text] = CALLS[chosen];
    const body = example(live.sensor);
    const parts = [
      `curl ${quoted(`${location.origin}/api/v1${live.route}${ending}`)}`,
      session.key() && '-H "Authorization: Bearer $SOFTSENSE_API_KEY"',
      body && `-H 'Content-Type: application/json' -d ${quoted(JSON.stringify(body))}`,
    ];
    fill(command, parts.filter(Boolean).join(" "));
    fill(help, prose(text));
  };
  const copy = () => {
    // The clipboard API is missing on plain HTTP, which is usual in a plant.
    getSelection().selectAllChildren(command);
    copied.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  };
  const calls = toggle("Call", Object.keys(CALLS), chosen, (label) => {
    [chosen, copied.textContent] = [label, ""];
    draw();
  });
  return Object.assign(cardWith("Connect", [copied, calls, button("Copy", copy)], command, help), { draw });
}
