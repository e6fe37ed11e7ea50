// Getting data in: a file with its reading options, or the simulated unit.

import { openapi, send, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { schemaFields } from "../lib/forms.js";
import { go } from "../lib/router.js";
import { button, fold, problem, row } from "../lib/widgets.js";

/** Fields for every option of an upload, as the server describes them. */
export async function readingOptions(values) {
  const { parameters } = (await openapi()).paths["/api/v1/datasets"].post;
  const options = parameters.filter(({ name }) => name !== "name");
  return schemaFields(Object.fromEntries(options.map(({ name, schema }) => [name, schema])), values);
}

/** A file that is refused stays at hand, to be sent again with options. */
export function dropZone(page, label, onStored, route = "/datasets") {
  const state = h("div");
  let busy = false;
  const take = async (file, options) => {
    if (!file || busy) return;
    busy = true;
    const [bar, text] = [h("progress", { "aria-label": "Upload" }), h("span", `Sending ${file.name}`)];
    fill(state, h("div.progress", { role: "status" }, text, bar));
    const onProgress = (share) => {
      text.textContent = share < 1 ? `Sending ${file.name}: ${percent(share)}` : `Reading ${file.name}…`;
      if (share < 1) bar.value = share;
      else bar.removeAttribute("value");
    };
    try {
      const stored = await upload(route, file, options, onProgress);
      fill(state);
      if (!page.signal.aborted) await onStored(stored);
    } catch (error) {
      fill(state, problem(error));
      if (error.status === 422) {
        const fields = await readingOptions(options);
        state.append(
          fold("Say how to read it", fields, row(button("Send again", () => take(file, fields.read())))),
        );
      }
    } finally {
      busy = false;
      chooser.value = "";
    }
  };
  const chooser = h("input.unseen", { type: "file", onchange: () => take(chooser.files[0]) });
  const hover = (over) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", over);
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  };
  const zone = h(
    "label.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    chooser,
    h("strong", label),
    h("span", "Drop a CSV, Excel or Parquet file here, or choose one."),
  );
  return h("div.upload", zone, state);
}

export const uploadDataset = (page) => dropZone(page, "Upload plant data", ({ id }) => go(["datasets", id]));

export const simulateButton = () =>
  button("Use the simulated FCC unit", async () => {
    const { tags, labs, target } = await send("POST", "/datasets/simulated");
    go(["train"], { dataset: tags.id, labs: labs.id, target });
  });
