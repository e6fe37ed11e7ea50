// plotly.js, in the workbench's style. A figure is `{ data, layout }`.

import { h } from "./dom.js";
import { zone } from "./time.js";

export const INK = "#1f2a36";
export const LINE = "#3f566e";
export const MUTED = "#8794a2";
export const SHADE = "rgba(63, 86, 110, 0.14)";
export const CAUTION = "#c27a00";
export const ALARM = "#c0271d";

const FONT = "'Segoe UI', Roboto, system-ui, sans-serif";
const GRID = "#eaedf0";
const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  typesetMath: false,
  doubleClick: "autosize",
  showAxisRangeEntryBoxes: false,
};
const AXIS = {
  gridcolor: GRID,
  linecolor: "#c9d0d7",
  showline: true,
  zeroline: false,
  // Superscripts would need inline styles, which the content policy refuses.
  exponentformat: "e",
  minexponent: 6,
  hoverformat: ".5~g",
  ticklabelstandoff: 4,
  title: { standoff: 8, font: { size: 12 } },
};
const TEMPLATE = {
  layout: {
    font: {
      family: FONT,
      size: 12,
      color: "#4d5966",
    },
    margin: { l: 62, r: 14, t: 30, b: 54 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: {
      bgcolor: "#fff",
      bordercolor: "#c9d0d7",
      font: { color: INK, family: FONT },
      namelength: 40,
    },
    xaxis: AXIS,
    yaxis: AXIS,
  },
};

let library;

export function loadPlotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject(new Error("The plotting library did not load. Check that the server is running."));
    };
    const onload = () => resolve(window.Plotly);
    document.head.append(h("script", { src: "/static/plotly.min.js", onload, onerror }));
  });
  return library;
}

/** plotly reads labels as a kind of HTML, so whatever a user wrote goes through here. */
export const plain = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const axis = (title, more) => ({ title: { text: plain(title) }, ...more });

export const timeAxis = (timed, more) =>
  timed
    ? axis(`Time (${zone})`, { type: "date", hoverformat: "%Y-%m-%d %H:%M", ...more })
    : axis("Row", { type: "linear", hoverformat: "d", ...more });

export const line = (name, x, y, style, more) => ({
  name: plain(name),
  x,
  y,
  mode: "lines",
  line: { color: LINE, width: 1.5, ...style },
  ...more,
});

export const dots = (name, x, y, style, more) => ({
  name: plain(name),
  x,
  y,
  mode: "markers",
  marker: { color: INK, size: 6, ...style },
  ...more,
});

/** The area between two lines. Each unbroken run is its own polygon, so that nothing is drawn over a gap. */
export function band(name, x, lower, upper) {
  const outline = { x: [], y: [] };
  for (let first = 0, end = 0; first < x.length; first = ++end) {
    while (end < x.length && lower[end] != null) end++;
    if (end === first) continue;
    const run = x.slice(first, end);
    outline.x.push(...run, ...run.reverse(), null);
    outline.y.push(...lower.slice(first, end), ...upper.slice(first, end).reverse(), null);
  }
  return { name, ...outline, mode: "none", fill: "toself", fillcolor: SHADE, hoverinfo: "skip" };
}

/** A stretch of the x axis, over the plot's whole height. */
export const period = (x0, x1, text, fillcolor = "rgba(63, 86, 110, 0.07)") => ({
  type: "rect",
  yref: "paper",
  x0,
  x1,
  y0: 0,
  y1: 1,
  fillcolor,
  line: { width: 0 },
  layer: "below",
  label: { text, textposition: "top left", font: { size: 11 } },
});

/** A title above one of several stacked plots. */
export const caption = (text, y) => ({
  text: plain(text),
  xref: "paper",
  yref: "paper",
  x: 0,
  y,
  xanchor: "left",
  yanchor: "bottom",
  showarrow: false,
  font: { color: INK },
});

/** An element with a `draw(figure)`. `onZoom` is given the new ends of the x axis, or null for all of it. */
export function plot(page, label, height, onZoom) {
  const element = h("div.plot", { role: "img", "aria-label": label });
  element.style.height = `${height}px`;
  const resizing = new ResizeObserver(([{ contentRect }]) => {
    const { width } = contentRect;
    if (width && Math.abs(width - element.layout.width) > 1) window.Plotly.relayout(element, { width });
  });
  element.draw = async ({ data, layout }) => {
    const Plotly = await loadPlotly();
    if (page.signal.aborted) return;
    const isNew = !element.layout;
    const size = { width: element.clientWidth, height: layout.height ?? height };
    element.style.height = `${size.height}px`;
    await Plotly.react(element, data, { template: TEMPLATE, ...layout, ...size }, CONFIG);
    if (!isNew) return;
    resizing.observe(element);
    page.signal.addEventListener("abort", () => {
      resizing.disconnect();
      Plotly.purge(element);
    });
    element.on("plotly_relayout", (change) => {
      if (change["xaxis.autorange"]) onZoom?.(null);
      else if (Object.keys(change).some((key) => key.startsWith("xaxis.range")))
        onZoom?.(element.layout.xaxis.range.map(axisPlace));
    });
  };
  return element;
}

/** plotly leaves out the end of a time if it is zero. */
function axisPlace(place) {
  if (typeof place === "number") return Math.max(0, Math.round(place));
  return (place.replace(" ", "T") + "0000-00-00T00:00:00".slice(place.length)).slice(0, 19);
}

/** A figure as the data URL of an SVG image. */
export async function picture({ data, layout }, width, height) {
  const figure = { data, layout: { template: TEMPLATE, ...layout }, config: CONFIG };
  return (await loadPlotly()).toImage(figure, { format: "svg", width, height });
}
