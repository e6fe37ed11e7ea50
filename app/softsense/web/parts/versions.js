// A sensor's versions, its challenger, and its log of changes.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, quantity, shortId, words } from "../lib/format.js";
import { guarded } from "../lib/forms.js";
import { linkTo } from "../lib/router.js";
import { when } from "../lib/time.js";
import { badge, button, card, hint, paged, row, table } from "../lib/widgets.js";

const modelLink = (id) => linkTo(["models", id], shortId(id));

/** A card with a `draw`. */
export function versionCard(live) {
  const columns = [
    ["Version", (v) => [`${v.version} `, v.version === live.sensor.version && badge("serving")]],
    ["Model", (v) => modelLink(v.model_id)],
    ["Deployed", (v) => when(v.created_at)],
  ];
  const list = paged(4, (versions) => table("Versions", columns, versions));
  const [actions, rival] = [row(), h("div")];
  const draw = () => {
    const { versions, version, challenger, retrain_job_id } = live.sensor;
    list.show(versions.toReversed());
    const consequence = `Plant systems get the version that version ${version} replaced, at once.`;
    fill(
      actions,
      version > 1 && guarded("Roll back", "Roll back?", consequence, () => live.act("POST", "/rollback")),
      retrain_job_id
        ? linkTo(["jobs", retrain_job_id], "Retraining is under way")
        : button("Retrain", () => live.act("POST", "/retrain")),
    );
    fill(
      rival,
      challenger
        ? duel(live, challenger)
        : hint(
            "Retraining adds the stored readings and labs. The new model runs in shadow until you promote it.",
          ),
    );
  };
  return Object.assign(card("Versions", list, actions, rival), { draw });
}

function duel(live, { model_id, recent, unseen }) {
  const { unit, version } = live.sensor;
  const columns = [
    ["RMSE on", ([label, { labs }]) => [label, h("small", count(labs, "lab"))]],
    [`Version ${version}`, ([, errors]) => quantity(errors.champion_rmse, unit), "number"],
    ["Challenger", ([, errors]) => quantity(errors.challenger_rmse, unit), "number"],
  ];
  const evidence = `It has been judged on ${count(unseen.labs, "lab")} that neither model was trained on. Plant systems get its values at once.`;
  return [
    h("h3", "Challenger ", modelLink(model_id)),
    table("Challenger", columns, [
      ["Labs new to both", unseen],
      ["All recent labs", recent],
    ]),
    row(
      guarded("Promote", "Promote the challenger?", evidence, () =>
        live.act("PUT", "", { model_id, same_quality: true }),
      ),
      guarded("Dismiss", "Dismiss the challenger?", "Its model stays in the list of models.", () =>
        live.act("DELETE", "/challenger"),
      ),
    ),
  ];
}

/** A card with a `refresh`. */
export function changeCard(live) {
  const columns = [
    ["Time", (change) => [when(change.time), change.by && h("small", change.by)]],
    ["Change", (change) => [words(change.action), h("small", describe(change.detail))], "name"],
  ];
  const list = paged(3, (changes) => table("Changes", columns, changes));
  const refresh = async () =>
    list.show((await get(`${live.route}/changes`, { limit: 200 }, live.page.signal)).items);
  return Object.assign(card("Changes", list), { refresh });
}

function describe(detail) {
  const spell = (name, value) => {
    if (value === null) return "none";
    if (typeof value === "object") return `(${describe(value)})`;
    if (["model_id", "job_id"].includes(name)) return shortId(value);
    return ["sampled_at", "start", "end"].includes(name) ? when(value) : value;
  };
  return Object.entries(detail)
    .map(([name, value]) => `${name.replace(/_id$/, "").replaceAll("_", " ")} ${spell(name, value)}`)
    .join(", ");
}
