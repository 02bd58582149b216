// Narrowing a search, exporting it, and the library's folders. The tests run in order.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  api,
  audit,
  button,
  copyPhotos,
  DATA,
  folder,
  legend,
  ONTOPIC,
  options,
  page,
  search,
  sees,
  serve,
  settle,
  tile,
  type,
  visit,
} from "./driver.js";

const heading = page.locator(".tally h1");
/** @type {(q: string) => Promise<string[]>} */
const found = async (q) =>
  (await api(`search?limit=500&q=${encodeURIComponent(q)}`)).photos.map(
    (/** @type {{ name: string }} */ own) => own.name,
  );
const query = () => new URL(page.url()).searchParams.get("q") ?? "";

/** @param {() => Promise<unknown>} action */
async function downloaded(action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

test("a burst is one stack, and places, years and cameras narrow a search to what they count", async () => {
  copyPhotos("siftflow/test/images", "photos", 6);
  for (const second of [1, 2, 3]) {
    const file = join(folder, `photos/burst-${second}.jpg`);
    execFileSync("convert", [join(DATA, "photos/snowy-mountains.jpg"), "-resize", `${600 + second}x`, "-strip", file]);
    execFileSync("exiftool", [
      "-overwrite_original",
      `-DateTimeOriginal=2021:02:03 10:00:0${second}`,
      "-Make=Canon",
      "-Model=Canon EOS R5",
      "-XMP:City=Zermatt",
      file,
    ]);
  }
  writeFileSync(join(folder, "photos/broken.jpg"), "no photo");
  await serve("photos");
  await settle();
  await search("mountain");
  await button("3 photos").click();
  assert.equal(await page.getByRole("dialog").getByRole("link").count(), 3);
  await audit("stack");
  await type("Escape");
  for (const [list, option] of [
    ["Place", "Zermatt (3)"],
    ["Year", "2021 (3)"],
    ["Camera", "Canon EOS R5 (3)"],
  ]) {
    await search("mountains without cars");
    await page.getByRole("combobox", { name: list }).selectOption({ label: option });
    await heading.getByText("3 photos", { exact: true }).waitFor();
  }
});

test("a chip counts what it finds, and Shift-click requires it after a denial", async () => {
  await search("mountains without snow");
  const chips = page.getByRole("navigation", { name: "Concepts" }).getByRole("link");
  await chips.first().waitFor();
  await audit("narrowing");
  for (const { query, count } of await api("chips")) assert.equal((await api(`search?q=${query}`)).total, count, query);
  const sky = chips.filter({ hasText: /^Sky/ });
  assert.equal(await sky.locator(".figure").innerText(), `${(await found("sky")).length}`);
  await sky.click({ modifiers: ["Shift"] });
  const [both, skies, mountains] = await Promise.all([query(), "sky", "mountains without snow"].map(found));
  assert.deepEqual(both.toSorted(), mountains.filter((name) => skies.includes(name)).sort());
  assert(both.length > 2);
});

test("an empty result shows the nearest photos, and a phrase tags its matches", async () => {
  await search("giraffe");
  await sees("These come nearest");
  await page.locator(".tile img").first().waitFor();
  await audit("nearest");
  await search("bernese");
  await tile("dog-1.jpg").getByText("“bernese”").waitFor();
  assert.equal(await tile("dog-1.jpg").locator(".matched .named").count(), 0);
});

test("a saved search completes by its name", async () => {
  await search("sea or snow");
  await button("Save search").click();
  await page.getByLabel("Name").fill("Wet places");
  await type("Enter");
  await sees("Saved the search");
  await visit("Photos");
  await page.getByRole("combobox", { name: "Search" }).pressSequentially("wet p");
  await page.getByRole("option", { name: /^Wet places/ }).click();
  await heading.getByText(`${(await found("sea or snow")).length} photos`).waitFor();
});

test("similar photos name their photo and stop, and Esc returns to the last photo seen", async () => {
  await visit("Photos");
  await tile("beach.jpg").click();
  for (let steps = 0; steps < 20; steps++) {
    const address = page.url();
    await button("The next photo").click();
    await page.waitForURL((url) => `${url}` !== address);
  }
  await page.locator(".legend").waitFor();
  const last = await page.locator(".panel h1").innerText();
  await type("Escape");
  await tile(last).and(page.locator(":focus")).waitFor();
  await search("name:dog");
  await tile("dog-1.jpg").click();
  await page.locator(".legend").waitFor();
  await type("t");
  await button("Find similar photos (S)").click();
  await heading.getByText(/^[23] photos like dog-1.jpg$/).waitFor();
});

test("each format is a download, in the classes that were chosen, and a matte is one click", async () => {
  await search("name:beach or name:dog");
  await heading.getByText("4 photos").waitFor();
  const exported = async (/** @type {string} */ format, /** @type {string[]} */ ...classes) => {
    await button("Export").click();
    await page.getByLabel("Format").selectOption(format);
    for (const name of classes) await page.getByLabel("Only these classes").selectOption(name);
    if (format === "masks") await audit("export");
    return downloaded(() => button("Download").click());
  };
  const unpacked = (/** @type {string} */ zip) => {
    execFileSync("python3", ["-m", "zipfile", "-e", zip, `${zip}.d`]);
    return `${zip}.d`;
  };
  assert.equal(
    readFileSync(join(unpacked(await exported("masks", "Sky", "Other")), "labels.txt"), "utf8"),
    "Other\nSky\n",
  );
  const matte = readFileSync(join(unpacked(await exported("mattes", "Sand")), "beach.Sand.png"));
  assert.match(readFileSync(await exported("html"), "utf8"), /beach\.jpg/);
  assert.equal(JSON.parse(readFileSync(await exported("coco", "Animal"), "utf8")).images.length, 4);
  // Its files hold their photos, so they work wherever they are unpacked.
  const corrections = unpacked(await exported("labelme"));
  assert.doesNotMatch(readFileSync(join(corrections, "beach.json"), "utf8"), /photos\//);
  assert.match(`${execFileSync(ONTOPIC, ["evaluate", corrections, "--no-words"], options)}`, /Sky/);

  await tile("beach.jpg").click();
  await legend("Sand").waitFor();
  const single = await downloaded(() => button("Save the matte of Sand").click());
  assert(single.endsWith("beach.Sand.png") && readFileSync(single).subarray(0, 24).equals(matte.subarray(0, 24)));
});

test("an empty folder says so, adding one keeps the skipped files, and one can be removed", async () => {
  await visit("Photos");
  const add = async (/** @type {string} */ name) => {
    await button("Folders").click();
    await page.getByRole("dialog").getByRole("textbox").fill(join(folder, name));
    await type("Enter");
  };
  mkdirSync(join(folder, "empty"));
  await add("empty");
  await sees(/No photo was found in .*empty/);
  await button("1 file skipped").waitFor();
  cpSync(join(DATA, "siftflow/test/images/coast_bea3.jpg"), join(folder, "also/one.jpg"));
  await add("also");
  await tile("one.jpg").waitFor();
  await button("Folders").click();
  await sees("It has no photos.");
  await audit("folders");
  await button(`Remove ${join(folder, "also")}`).click();
  await button("Remove").click();
  await tile("one.jpg").waitFor({ state: "detached" });
  assert(await button("1 file skipped").isVisible());
});
