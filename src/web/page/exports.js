// The results of a search as files, and as a chart.

import * as api from "./api.js";
import { ask, button, counted, dialog, fill, h } from "./dom.js";
import { conceptList, titleOf } from "./store.js";
import { complain, toast } from "./toast.js";

/** @import { Route } from "./router.js" */

const FORMATS = {
  html: "A contact sheet (HTML)",
  csv: "Cover, a row for each photo (CSV)",
  "long-csv": "Cover, a row for each photo and class (CSV)",
  "daily-csv": "Greenness by day (CSV)",
  masks: "Masks (PNG)",
  mattes: "Mattes, for a photo editor (PNG)",
  overlay: "Overlays (PNG)",
  geotiff: "Masks for a GIS (GeoTIFF)",
  labelme: "Regions for labelme",
  coco: "Regions for CVAT (COCO)",
  owl: "Regions and labels (OWL)",
  paths: "A list of the files",
};

/** @param {Route} search */
function wanted({ q, like }) {
  return { q, like, similar: like ? true : undefined };
}

/**
 * Hands a file to the browser, which saves it.
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {{ id: string, name: string }} photo
 * @param {string} concept
 */
export function saveMatte({ id, name }, concept) {
  api.matte(id, concept).then(({ blob }) => save(blob, `${name.replace(/\.[^.]*$/, "")}.${concept}.png`), complain);
}

/** A list of classes that the user puts together. */
function classChooser() {
  /** @type {Set<string>} */
  const chosen = new Set();
  const list = conceptList("Add a class");
  list.append(h("option", { value: "Other" }, "Other (all the rest)"));
  const chips = h("div", { class: "scene" });
  const draw = () => {
    const chip = (/** @type {string} */ name) => {
      const onclick = () => chosen.delete(name) && draw();
      return button({ class: "chip", "aria-label": `Remove ${titleOf(name)}`, onclick }, `${titleOf(name)} ×`);
    };
    fill(chips, ...[...chosen].map(chip), !chosen.size && h("small", {}, "With none, every label is given."));
  };
  list.onchange = () => {
    if (list.value) chosen.add(list.value);
    list.value = "";
    draw();
  };
  draw();
  return { chosen, parts: [h("label", { class: "field" }, "Only these classes", list), chips] };
}

/**
 * @param {Route} search
 * @param {number} total
 */
export function showExports(search, total) {
  const format = h("select", {}, ...Object.entries(FORMATS).map(([value, text]) => h("option", { value }, text)));
  const { chosen, parts } = classChooser();
  const download = async () => {
    const classes = chosen.size ? JSON.stringify([...chosen]) : undefined;
    const { blob, name, skipped } = await api.exported({ ...wanted(search), format: format.value, classes });
    save(blob, name);
    if (skipped) toast(`Left out ${counted(skipped, "photo")} that could not be read.`, { error: true });
  };
  const title = `Export ${counted(total, "photo")}`;
  const box = ask(title, "Download", download, h("label", { class: "field" }, "Format", format), ...parts);
  const toKeywords = () => {
    box.close();
    askToWriteKeywords(search, total);
  };
  box.append(h("p", { class: "aside" }, button({ onclick: toKeywords }, "Write keywords beside the photos…")));
}

/**
 * @param {Route} search
 * @param {number} total
 */
function askToWriteKeywords(search, total) {
  const write = async () => {
    const { photos, skipped } = await api.writeSidecars(wanted(search));
    const rest = skipped.length ? ` ${counted(skipped.length, "problem")}, such as: ${skipped[0]}` : "";
    toast(`Went through the sidecars of ${counted(photos, "photo")}.${rest}`, { error: skipped.length > 0 });
  };
  const about = "This writes XMP files into your photos' folders, for your photo manager. Your own keywords stay.";
  ask(`Keywords for ${counted(total, "photo")}`, "Write keywords", write, h("p", {}, about));
}

/** @param {Route} search */
export function showChart(search) {
  const src = api.chart(wanted(search));
  const chart = h("img", { src, alt: "The cover and the greenness of these photos over time" });
  const frame = h("div", { class: "chart", tabindex: 0, role: "group", "aria-label": "The chart" }, chart);
  const about = h("p", { class: "hint" }, "For one camera, search folder:NAME.");
  const download = h("p", {}, h("a", { class: "button", href: src, download: "" }, "Save the chart"));
  dialog("Cover over time", frame, about, download).classList.add("wide");
}
