// The table of views, and what surrounds them.

import { get, session } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { loadPlotly } from "./lib/plots.js";
import { link, reload, start } from "./lib/router.js";
import { setZone, zone } from "./lib/time.js";
import { comparison, newComparison, sideBySide } from "./views/compare.js";
import { dataset } from "./views/dataset.js";
import { job } from "./views/job.js";
import { datasets, jobs, models } from "./views/lists.js";
import { model } from "./views/model.js";
import { sensor } from "./views/sensor.js";
import { sensors } from "./views/sensors.js";
import { signIn } from "./views/sign-in.js";
import { train } from "./views/train.js";

// By the first step of the path: the section, its view, and the view of one of its members.
const SECTIONS = {
  sensors: ["Sensors", sensors, sensor],
  datasets: ["Datasets", datasets, dataset],
  train: ["Train", train],
  jobs: ["Jobs", jobs, job],
  compare: ["Compare", newComparison, (page) => (page.id === "models" ? sideBySide : comparison)(page)],
  models: ["Models", models, model],
};

const nav = document.querySelector("nav");
const signOut = document.getElementById("sign-out");
nav.append(...Object.entries(SECTIONS).map(([name, [label]]) => h("a", { href: link([name]) }, label)));
signOut.addEventListener("click", () => {
  session.setKey(null);
  reload();
});
session.onRefused = reload;

start(async (page) => {
  const section = page.section || "sensors";
  for (const item of nav.children) item.ariaCurrent = item.hash === link([section]) ? "page" : null;
  signOut.hidden = !session.key() || session.refusal !== null;
  if (session.refusal !== null) return signIn(page);
  if (!session.info) {
    const info = await get("/info").catch((error) => {
      if (error.status === 403 && session.key())
        session.refuse(`${error.message} The workbench takes an \`admin\` or a \`viewer\` key.`);
      throw error;
    });
    setZone(info.timezone);
    session.info = info;
    document.getElementById("zone").textContent = `Times in ${zone}`;
  }
  const view = Object.hasOwn(SECTIONS, section) && SECTIONS[section][page.id ? 2 : 1];
  if (!view) throw new Error("There is no such view. Choose one from the bar above.");
  await view(page);
  // Ready for the first plot. If it fails, that plot tries again and says so.
  loadPlotly().catch(() => {});
});
