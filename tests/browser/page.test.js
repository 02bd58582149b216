// Drives the page of a real `ontopic serve` in Chromium. tests/external/browser.rs runs this file, and sets ONTOPIC to
// the binary and DATA to the folder of test data. The tests are one story, and run in order.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, test } from "node:test";
import { chromium } from "playwright-core";

const { ONTOPIC = "", DATA = "", PATH = "" } = process.env;
const MARKUP = "<img src=x onerror=alert(1)>";
const PHOTOS = {
  "beach.jpg": "siftflow/test/images/coast_n199066.jpg",
  "forest.jpg": "siftflow/test/images/forest_bost103.jpg",
  [`${MARKUP}.jpg`]: "siftflow/test/images/coast_nat901.jpg",
  "dog-1.jpg": "dogs/references/bernese_mountain_dog/n02107683_241.jpg",
  "dog-2.jpg": "dogs/references/bernese_mountain_dog/n02107683_6336.jpg",
  "dog-3.jpg": "dogs/references/bernese_mountain_dog/n02107683_6381.jpg",
};

const folder = mkdtempSync(join(tmpdir(), "ontopic-"));
const options = { cwd: folder, env: { ...process.env, ONTOPIC_HOME: join(folder, "home") } };
for (const [name, source] of Object.entries(PHOTOS)) cpSync(join(DATA, source), join(folder, "photos", name));

const executablePath = PATH.split(delimiter)
  .map((directory) => join(directory, "chromium"))
  .find(existsSync);
assert(executablePath, "the browser test needs chromium on PATH");
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });

/** @type {import("node:child_process").ChildProcess | undefined} */
let server;
let origin = "";
let token = "";
/** @type {string[]} What must never happen on any page. */
const faults = [];
page.on("pageerror", (error) => faults.push(`${error.stack}`));
page.on("dialog", (dialog) => faults.push(`a dialog said ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => request.url().startsWith(origin) || faults.push(`it fetched ${request.url()}`));
page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
afterEach(() => assert.deepEqual(faults.splice(0), []));

async function stop() {
  if (server?.kill()) await once(server, "exit");
}

after(async () => {
  await Promise.all([browser.close(), stop()]);
  rmSync(folder, { recursive: true });
});

/**
 * Starts the server afresh, and opens the address that it prints.
 * @param {string[]} more
 */
async function serve(...more) {
  await page.goto("about:blank");
  await stop();
  const child = spawn(ONTOPIC, ["serve", "--port", "0", ...more], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  server = child;
  const [address] = await once(createInterface(child.stdout), "line");
  origin = new URL(address).origin;
  token = new URL(address).searchParams.get("token") ?? "";
  await page.goto(address);
}

/** @type {(name: string) => import("playwright-core").Locator} */
const button = (name) => page.getByRole("button", { name, exact: true });
/** @type {(name: string) => import("playwright-core").Locator} */
const tile = (name) => page.locator(".grid").getByRole("link", { name, exact: true });
/** @type {(concept: string) => import("playwright-core").Locator} */
const legend = (concept) => page.locator(".legend").getByText(concept, { exact: true });
/** @type {(text: string | RegExp) => Promise<void>} */
const sees = (text) => page.getByText(text).first().waitFor();
/** @type {(name: string) => Promise<void>} */
const visit = (name) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();

/** @param {string} query */
async function search(query) {
  await page.getByRole("combobox", { name: "Search" }).fill(query);
  await page.keyboard.press("Enter");
}

/** @param {string} name */
async function openToTeach(name) {
  await visit("Photos");
  await tile(name).click();
  await page.locator(".legend").waitFor();
  await page.keyboard.press("t");
}

/**
 * Presses at the first place and releases at the last. Places are shares of the photo's width and height.
 * @param {[number, number][]} places
 */
async function drag(...places) {
  await page.locator(".frame[style]").waitFor();
  const frame = await page.locator(".frame").boundingBox();
  assert(frame);
  for (const [index, [x, y]] of places.entries()) {
    await page.mouse.move(frame.x + x * frame.width, frame.y + y * frame.height, { steps: index ? 4 : 1 });
    if (!index) await page.mouse.down();
  }
  await page.mouse.up();
}

/** @param {string} concept */
async function name(concept) {
  await page.getByRole("combobox", { name: "Concept", exact: true }).fill(concept);
  await page.keyboard.press("Enter");
  await legend(concept).waitFor();
}

/** The selected percentage of the photo. */
async function selected() {
  return Number.parseInt((await page.locator(".summary").innerText()).replace("<", ""), 10) || 0;
}

test("an empty library says what to do first", async () => {
  await serve();
  await sees("ontopic serve ~/Pictures");
});

test("a beach scene is found by completion, with its regions, and Back works", async () => {
  await serve("photos");
  await sees("6 photos");
  await page.getByRole("combobox", { name: "Search" }).pressSequentially("bea");
  await page.getByRole("option", { name: "beach scene" }).click();
  await tile("beach.jpg").locator(".match").first().waitFor();
  assert.equal(page.url(), `${origin}/?q=beach+scene&token=${token}`);
  assert.equal(await tile("forest.jpg").count(), 0);
  await page.goBack();
  await tile("forest.jpg").waitFor();
  await search("beech scene");
  await page.getByRole("link", { name: "Search for “beach scene”" }).click();
});

test("a photo explains its regions, and zooms", async () => {
  await tile("beach.jpg").click();
  await legend("Sand").waitFor();
  await drag([0.5, 0.08]);
  const why = page.getByRole("article", { name: "Explanation" });
  await why.getByRole("heading", { name: "Sky" }).waitFor();
  assert.match(await why.innerText(), /evidence.*looks like Sky.*runner-up.*measured facts.*similar examples/is);
  const width = async () => (await page.locator(".frame").boundingBox())?.width ?? 0;
  const fitted = await width();
  await page.keyboard.press("+");
  assert.equal(Math.round(await width()), Math.round(1.5 * fitted));
});

test("a concept that is taught from two regions is found in another photo", async () => {
  for (const photo of ["dog-1.jpg", "dog-2.jpg"]) {
    await openToTeach(photo);
    await drag([0.45, 0.2], [0.45, 0.7], [0.55, 0.7], [0.55, 0.2]);
    await name("Dog");
  }
  await search("dog");
  await tile("dog-3.jpg").waitFor();
  assert.equal(await tile("beach.jpg").count(), 0);
});

test("undo takes the last lesson back, and a restart keeps the rest", async () => {
  await visit("Concepts");
  await sees("2 examples");
  await page.keyboard.press("Control+z");
  await sees("1 example");
  await serve();
  await visit("Concepts");
  await page.locator(".card").first().waitFor();
  assert.deepEqual(await page.locator(".card").allInnerTexts(), ["dog-1.jpg"]);
  await search("dog");
  await tile("dog-1.jpg").click();
  await page.locator(".corrections").getByText("Dog").waitFor();
});

test("regions are split, brushed, refined, merged and rejected", async () => {
  await openToTeach("beach.jpg");
  const pieces = page.getByRole("slider", { name: "Pieces" });
  await pieces.fill("0");
  await drag([0.2, 0.08]);
  const sky = await selected();
  await page.keyboard.press("Control+z");
  assert.equal(await selected(), 0);

  await page.keyboard.press("x");
  await drag([0.5, 0.015], [0.5, 0.5]);
  await drag([0.2, 0.08]);
  const half = await selected();
  assert(Math.abs(2 * half - sky) <= 3, `${half} is half of ${sky}`);
  await page.keyboard.press("b");
  await drag([0.1, 0.4], [0.9, 0.4]);
  assert((await selected()) > half + 2);
  await page.keyboard.press("m");
  await page.locator(".corrections").getByText("Sky", { exact: true }).waitFor();

  await page.keyboard.press("v");
  await pieces.fill("4");
  await page.waitForFunction(
    () => (document.querySelector(".borders")?.getAttribute("d")?.split("M").length ?? 0) > 90,
  );
  await legend("Sand").click();
  await button("Not Sand").click();
  await page.locator(".corrections").getByText("Not Sand").waitFor();
  for (const correction of ["Not Sand", "Sky"]) {
    await button(`Remove “${correction}”`).click();
    await button(`Remove “${correction}”`).waitFor({ state: "detached" });
  }
});

test("an uncertain region is confirmed, and a search is saved as a scene", async () => {
  await visit("Review");
  await button("Yes").first().click();
  await sees("Confirmed as");
  await search("sky above sea");
  await button("Save as a scene").click();
  await page.getByLabel("Name").fill("Horizon");
  await button("Save").click();
  await page.getByRole("navigation", { name: "Scenes" }).getByRole("link", { name: "Horizon" }).click();
  await tile("beach.jpg").waitFor();
});

test("names of files and concepts stay text", async () => {
  await openToTeach(`${MARKUP}.jpg`);
  await page.getByRole("heading", { name: `${MARKUP}.jpg` }).waitFor();
  await drag([0.1, 0.9], [0.9, 0.9]);
  await name(MARKUP);
  await visit("Photos");
  await page.getByRole("navigation", { name: "Concepts" }).getByText(MARKUP).click();
  await tile(`${MARKUP}.jpg`).locator(".matched").getByText(MARKUP).waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("the grid keeps few tiles for 100,000 photos, and reaches the last", async () => {
  await page.route("**/api/search?*", async (route) => {
    const offset = Number(new URL(route.request().url()).searchParams.get("offset"));
    const real = await (await route.fetch({ url: `${origin}/api/search?token=${token}` })).json();
    const photos = Array.from({ length: 200 }, (_, at) => ({ id: real.photos[0].id, name: `${offset + at}` }));
    await route.fulfill({ json: { ...real, total: 100_000, photos } });
  });
  await page.goto(origin);
  await tile("0").waitFor();
  await page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
  await tile("99999").click();
  await page.goBack();
  await tile("99999").waitFor();
  assert((await page.locator(".tile").count()) < 60);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("the gallery cuts a subject out and names it", async () => {
  for (const breed of ["bernese_mountain_dog", "beagle"]) {
    cpSync(join(DATA, "dogs/references", breed), join(folder, "breeds", breed), { recursive: true });
  }
  execFileSync(ONTOPIC, ["gallery", "build", "breeds", "--gallery", "breeds.db"], options);
  await serve("--gallery", "breeds.db");
  await page.locator("input[type=file]").setInputFiles(join(folder, "photos/dog-3.jpg"));
  await drag([0.08, 0.03], [0.92, 0.97]);
  await page.locator(".cutout .lit").waitFor();
  assert.match(await page.locator(".classes h2").first().innerText(), /bernese mountain dog/i);
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
});

test("a browser that never had the token is told what to open", async () => {
  const stranger = await browser.newPage();
  await stranger.goto(origin);
  await stranger.locator("footer").getByText("Open the address that").waitFor();
  await stranger.close();
});
