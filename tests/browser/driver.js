// A real `ontopic serve` and a page of it in a browser. tests/external/browser.rs sets ONTOPIC to the binary, DATA to
// the folder of test data, and BROWSER to `chromium` or `firefox-esr`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, firefox } from "playwright-core";

export const { ONTOPIC = "", DATA = "", PATH = "", SHOTS = "", BROWSER = "chromium" } = process.env;
const PATIENCE = Number(process.env.PATIENCE ?? 90_000);
export const MARKUP = "<img src=x onerror=alert(1)>";
const PHOTOS = {
  "beach.jpg": "siftflow/test/images/coast_n199066.jpg",
  "forest.jpg": "siftflow/test/images/forest_bost103.jpg",
  [`${MARKUP}.jpg`]: "siftflow/test/images/coast_nat901.jpg",
  "dog-1.jpg": "dogs/references/bernese_mountain_dog/n02107683_241.jpg",
  "dog-2.jpg": "dogs/references/bernese_mountain_dog/n02107683_6336.jpg",
  "dog-3.jpg": "dogs/references/bernese_mountain_dog/n02107683_6381.jpg",
};

export const folder = mkdtempSync(join(tmpdir(), "ontopic-"));
export const options = {
  cwd: folder,
  env: {
    ...process.env,
    HF_HOME: process.env.HF_HOME,
    HF_ENDPOINT: process.env.HF_ENDPOINT,
    ONTOPIC_HOME: join(folder, "home"),
  },
};
for (const [name, source] of Object.entries(PHOTOS)) cpSync(join(DATA, source), join(folder, "photos", name));

const executablePath = PATH.split(delimiter)
  .map((directory) => join(directory, BROWSER))
  .find(existsSync);
assert(executablePath, `the browser test needs ${BROWSER} on PATH`);
export const downloadsPath = join(folder, "downloads");
mkdirSync(downloadsPath);
// Playwright 1.65 and later send a command that Firefox ESR 153 does not know.
export const browser = await (BROWSER === "chromium"
  ? chromium.launch({ executablePath, downloadsPath })
  : firefox.launch({ executablePath, downloadsPath, channel: "moz-firefox" }));
export const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, hasTouch: BROWSER === "chromium" });
page.setDefaultTimeout(PATIENCE);

/** @type {import("node:child_process").ChildProcess | undefined} */
let server;
export let origin = "";
export let token = "";
/** @type {string[]} What must never happen on any page. */
const faults = [];
page.on("pageerror", (error) => faults.push(`${error.stack}`));
page.on("dialog", (dialog) => faults.push(`a dialog said ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => request.url().startsWith(origin) || faults.push(`it fetched ${request.url()}`));
page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
afterEach(async ({ name }) => {
  await shoot(`after ${name.slice(0, 40)}`);
  assert.deepEqual(faults.splice(0), []);
});

/**
 * Keeps a screenshot if SHOTS names a folder. In Firefox, Playwright would add a style for it, which the page forbids.
 * @param {string} name
 */
async function shoot(name) {
  if (SHOTS && BROWSER === "chromium") await page.screenshot({ path: join(SHOTS, `${name}.png`) });
}

async function stop() {
  if (server?.exitCode === null && server.kill()) await once(server, "exit");
}

after(async () => {
  await Promise.all([browser.close(), stop()]);
  rmSync(folder, { recursive: true });
});

/**
 * Starts the server afresh, and opens the address that it prints.
 * @param {string[]} more
 */
export async function serve(...more) {
  await start(ONTOPIC, ["serve", "--port", "0", ...more]);
}

/**
 * The same through any command. Returns its process.
 * @param {string} command
 * @param {string[]} words
 */
export async function start(command, words) {
  await page.goto("about:blank");
  await stop();
  const child = spawn(command, words, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  server = child;
  const address = await new Promise((resolve) =>
    createInterface(child.stdout).on(
      "line",
      (line) => line.includes("http://") && resolve(line.match(/http:\S+/)?.[0]),
    ),
  );
  origin = new URL(address).origin;
  token = new URL(address).searchParams.get("token") ?? "";
  await page.goto(address);
  return child;
}

/** @type {(name: string) => import("playwright-core").Locator} */
export const button = (name) => page.getByRole("button", { name, exact: true });
/** @type {(name: string) => import("playwright-core").Locator} */
export const tile = (name) => page.locator(".grid").getByRole("link", { name, exact: true });
/** @type {(concept: string) => import("playwright-core").Locator} */
export const legend = (concept) => page.locator(".legend").getByText(concept, { exact: true });
/** @type {(text: string | RegExp) => Promise<void>} */
export const sees = (text) => page.getByText(text).first().waitFor();
/** @type {(name: string) => Promise<void>} */
export const visit = (name) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();

export const crosshair = page.getByRole("button", { name: "Crosshair" });

/** @param {string[]} keys */
export async function type(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * Presses Tab until something has the focus.
 * @param {import("playwright-core").Locator} target
 */
export async function reach(target) {
  for (let tabs = 0; !(await target.evaluate((own) => own === document.activeElement)); tabs++) {
    assert(tabs < 150, `Tab does not reach ${target}`);
    await type("Tab");
  }
}

/** @param {import("playwright-core").Locator} target */
export async function enter(target) {
  await reach(target);
  await type("Enter");
}

/** @param {string} query */
export async function search(query) {
  await page.getByRole("combobox", { name: "Search" }).fill(query);
  await page.keyboard.press("Enter");
}

/** @param {string} name */
export async function openToTeach(name) {
  await visit("Photos");
  await tile(name).click();
  await page.locator(".legend").waitFor();
  await type("t", "p");
}

/**
 * Presses at the first place and releases at the last. Places are shares of the photo's width and height.
 * @param {[number, number][]} places
 */
export async function drag(...places) {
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
export async function name(concept) {
  await page.getByRole("combobox", { name: "Concept", exact: true }).fill(concept);
  await page.keyboard.press("Enter");
  await legend(concept).waitFor();
}

/** The selected percentage of the photo. */
export async function selected() {
  return Number.parseInt((await page.locator(".summary").innerText()).replace("<", ""), 10) || 0;
}

/** @param {string} path */
export async function api(path) {
  return (await page.request.get(`${origin}/api/${path}`, { headers: { authorization: `Bearer ${token}` } })).json();
}

export async function settle() {
  while (!(await api("status")).settled) await page.waitForTimeout(50);
}

/** Every stored example. */
export async function examples() {
  const taught = (await api("concepts")).filter((/** @type {{ kind: string }} */ { kind }) => kind !== "scene");
  const of = (/** @type {{ name: string }} */ { name }) =>
    api(`examples?concept=${encodeURIComponent(name)}&limit=500`);
  // An undo that is still on its way may remove a concept between the two requests.
  return (await Promise.all(taught.map(of))).flatMap((list) => list.examples ?? []);
}

/**
 * Delays each request to the API, and then its answer, until the test ends.
 * @param {import("node:test").TestContext} context
 * @param {() => number} delay In milliseconds.
 */
export async function slowly(context, delay = () => 400) {
  await page.route(/\/api\/(?!photos\/\w+\/image)/, async (route) => {
    await sleep(delay());
    const response = await route.fetch();
    await sleep(delay());
    await route.fulfill({ response });
  });
  context.after(() => page.unrouteAll({ behavior: "ignoreErrors" }));
}

/**
 * Copies every so many photos of a folder of the test data.
 * @param {string} source
 * @param {string} target
 * @param {number} step
 */
export function copyPhotos(source, target, step) {
  const files = readdirSync(join(DATA, source)).filter((file) => file.endsWith(".jpg"));
  for (const file of files.filter((_, at) => at % step === 0))
    cpSync(join(DATA, source, file), join(folder, target, file));
}

/** The text of the button that has the focus. */
export function focused() {
  return page.evaluate(() => document.querySelector("button:focus")?.textContent);
}

/**
 * Checks the screen with axe and for overflow, at the sizes of a desktop and a phone. With SHOTS, a folder, it keeps
 * screenshots.
 * @param {string} screen
 */
export async function audit(screen) {
  await page.evaluate(readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8"));
  for (const [width, height] of [
    [390, 800],
    [1280, 800],
  ]) {
    await page.setViewportSize({ width, height });
    await page.waitForTimeout(SHOTS ? 600 : 100);
    await shoot(`${screen}-${width}`);
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${screen}, ${width}: ${id} at ${nodes[0].html}`),
      [],
    );
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, screen);
  }
}
