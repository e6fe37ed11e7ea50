// One dataset: its tags, their trends, and how its file was read.

import { download, fetchFile, get, path, send, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, decimalsFor, fixed, percent } from "../lib/format.js";
import { check, form, guarded, input, select } from "../lib/forms.js";
import { go, link, remember } from "../lib/router.js";
import { when } from "../lib/time.js";
import {
  attempt,
  bullets,
  button,
  card,
  cardWith,
  empty,
  fold,
  heading,
  hint,
  paged,
  prose,
  table,
} from "../lib/widgets.js";
import { excluded, setExcluded } from "../parts/exclusions.js";
import { tagTrends } from "../parts/tag-trends.js";
import { readingOptions } from "../parts/upload.js";

const FIRST_SHOWN = 4;
const MOST_SHOWN = 12;

const missingShare = (tag) => tag.missing / (tag.count + tag.missing || 1);

export async function dataset(page) {
  const route = path`/datasets/${page.id}`;
  const data = await get(route);
  const names = data.columns.map(({ name }) => name);
  const wanted = page.query.getAll("tag").filter((name) => names.includes(name));
  const shown = new Set(wanted.length ? wanted.slice(0, MOST_SHOWN) : names.slice(0, FIRST_SHOWN));
  const trends = tagTrends(page, data, shown);
  const onPick = () => {
    remember({ tag: [...shown] });
    return trends.refresh();
  };
  const remove = async () => {
    await send("DELETE", route);
    go(["datasets"]);
  };
  const span = data.time ? `${when(data.time.start)} to ${when(data.time.end)}` : "no timestamps";
  page.show(
    data.name,
    heading(
      data.name,
      `${count(data.rows, "row")} · ${count(names.length, "tag")} · ${span}`,
      guarded("Delete", `Delete ${data.name}?`, "Its models keep working, but cannot be retrained.", remove),
      data.file_bytes > 0 && button("Download", () => download(`${route}/file`, {}, data.file_name)),
      h("a.button.primary", { href: link(["train"], { dataset: data.id }) }, "Train on this"),
    ),
    h("div.columns.wide-right", tagTable(data, shown, onPick), trends),
    howRead(data, route),
  );
  await trends.refresh();
}

function tagTable(data, shown, onPick) {
  const pick = (name) => (event) =>
    attempt(event.target, () => {
      if (event.target.checked && shown.size === MOST_SHOWN) {
        event.target.checked = false;
        throw new Error(`Up to ${MOST_SHOWN} trends are shown at once. Clear one first.`);
      }
      shown[event.target.checked ? "add" : "delete"](name);
      // Not waited for, so that the next click is heard at once.
      onPick();
    });
  const name = (tag) =>
    check(h("span", tag.name, h("small", [tag.unit, tag.description].filter(Boolean).join(" · "))), {
      checked: shown.has(tag.name),
      onchange: pick(tag.name),
    });
  const digits = (key) => (tag) =>
    fixed(tag[key], decimalsFor(Math.max(Math.abs(tag.min), Math.abs(tag.max)), 4));
  const columns = [
    ["Tag", name, "name"],
    [
      "Missing",
      (tag) => (tag.missing && missingShare(tag) < 0.01 ? "<1%" : percent(missingShare(tag))),
      "number",
    ],
    ["Min", digits("min"), "number"],
    ["Mean", digits("mean"), "number"],
    ["Max", digits("max"), "number"],
  ];
  const orders = {
    "File order": () => 0,
    Name: (a, b) => a.name.localeCompare(b.name),
    "Most missing": (a, b) => missingShare(b) - missingShare(a),
    "Ticked first": (a, b) => shown.has(b.name) - shown.has(a.name),
  };
  const list = paged(14, (tags) => (tags.length ? table("Tags", columns, tags) : empty("No tag matches.")));
  const refresh = () => {
    const text = search.value.trim().toLowerCase();
    const found = data.columns.filter((tag) =>
      `${tag.name} ${tag.description ?? ""}`.toLowerCase().includes(text),
    );
    return list.show(found.sort(orders[order.value]), 0);
  };
  const search = input("search", {
    type: "search",
    placeholder: "Find a tag",
    "aria-label": "Find a tag",
    oninput: refresh,
  });
  const order = select("order", Object.keys(orders), null, { "aria-label": "Order", onchange: refresh });
  return cardWith("Tags", [search, order], refresh());
}

function howRead(data, route) {
  const editor = h("div");
  const change = fold("Change how it is read", editor);
  let opening;
  const reread = async (options) => {
    // A reread keeps the options that it is not given, so clearing one takes a new upload.
    const cleared = Object.entries(data.options).some(
      ([name, value]) => String(value ?? "") && !(name in options),
    );
    const fresh = cleared
      ? await upload("/datasets", await fetchFile(`${route}/file`, {}, data.file_name), {
          ...options,
          name: data.name,
        })
      : await send("POST", `${route}/reread`, null, options);
    setExcluded(fresh.id, fresh.time ? excluded(data.id) : []);
    go(["datasets", fresh.id]);
  };
  const open = async (name) => {
    change.open = true;
    opening ??= readingOptions(data.options).then((fields) =>
      fill(
        editor,
        form("Read again", () => reread(fields.read()), [
          hint("This makes a new dataset, and leaves this one as it is."),
          fields,
        ]),
      ),
    );
    await opening.catch((error) => {
      opening = null;
      throw error;
    });
    if (name) editor.querySelector(`[name=${name}]`)?.focus();
  };
  change.addEventListener("toggle", () => change.open && attempt(editor, open));
  const option = (text) => {
    const [name] = text.split("=");
    return Object.hasOwn(data.options, name)
      ? button(text, () => open(name), { class: "option" })
      : h("code", text);
  };
  const note = ({ column, message }) => [column && h("strong", `${column}: `), prose(message, option)];
  const notes = paged(8, (items) => bullets(items.map(note)) || hint("The file needed no decisions."));
  return card("How it was read", notes.show(data.notes), data.file_bytes > 0 && change);
}
