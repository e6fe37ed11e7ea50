// Pick a target and press one button.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form, schemaFields, select } from "../lib/forms.js";
import { go } from "../lib/router.js";
import { heading, hint } from "../lib/widgets.js";
import { needData, trainingFields } from "../parts/training-form.js";

export async function train(page) {
  const fields = await trainingFields(page);
  const title = heading(
    "Train a model",
    "Inputs, delays and the kind of model are chosen for you. The newest fifth of the results is kept back to test it.",
  );
  if (!fields) return page.show("Train", title, needData(page));

  const about = h("div");
  let settings;
  const describe = () => {
    const chosen = fields.methods.find(({ name }) => name === method.value);
    settings = schemaFields(chosen.options);
    about.replaceChildren(hint(chosen.summary), settings);
  };
  const method = select(
    "method",
    fields.methods.map(({ name }) => name),
    "auto",
    { onchange: describe },
  );
  describe();
  const submit = async () => {
    const job = await send("POST", "/jobs", {
      ...fields.read(),
      method: method.value,
      options: settings.read(),
    });
    go(["jobs", job.id], { next: "model" });
  };
  const more = fields.more(h("div.fields", field("Method", method)), about);
  page.show("Train", title, h("section.card", form("Train", submit, [fields.main, more])));
}
