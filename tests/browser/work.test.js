// No work is lost in the page, no way ends nowhere, and keys and fingers reach what a mouse does. The tests run in order.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, createReadStream, readFileSync, renameSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import {
  api,
  audit,
  button,
  copyPhotos,
  crosshair,
  DATA,
  drag,
  enter,
  examples,
  focused,
  folder,
  legend,
  name,
  openToTeach,
  options,
  origin,
  page,
  reach,
  search,
  sees,
  selected,
  serve,
  settle,
  tile,
  type,
  visit,
} from "./driver.js";

const { MODEL = "" } = process.env;
const undo = page.locator(".history button").first();
const keys = page.keyboard;
const conceptField = page.getByRole("combobox", { name: "Concept", exact: true });

test("a first start downloads the model, and tries again after a failure", async (context) => {
  let isUp = false;
  const hub = createServer((_, answer) => {
    if (!isUp) return answer.writeHead(404).end();
    createReadStream(MODEL).pipe(answer.writeHead(200, { "content-length": statSync(MODEL).size }));
  }).listen(0, "127.0.0.1");
  await once(hub, "listening");
  const [usual, { port }] = [options.env, /** @type {import("node:net").AddressInfo} */ (hub.address())];
  context.after(() => {
    options.env = usual;
    hub.close();
  });
  const first = { HF_HOME: join(folder, "cache"), HF_ENDPOINT: `http://127.0.0.1:${port}`, NO_PROXY: "127.0.0.1" };
  options.env = { ...usual, ...first };
  await serve("photos", "--no-words");
  await sees("could not be indexed");
  assert.doesNotMatch(await page.locator("body").innerText(), /`/);
  isUp = true;
  await button("Try again").click();
  await sees("6 photos");
});

test("the Undo button takes back the last stroke before an earlier lesson, and says so", async () => {
  await serve("photos");
  await settle();
  await openToTeach("forest.jpg");
  await drag([0.5, 0.5]);
  await name("Zorb");
  await openToTeach("beach.jpg");
  await keys.press("b");
  await drag([0.1, 0.2], [0.9, 0.2]);
  const one = await selected();
  const [touch, frame] = [await page.context().newCDPSession(page), await page.locator(".frame").boundingBox()];
  assert(frame);
  for (const [type, x] of /** @type {const} */ ([
    ["touchStart", 0.2],
    ["touchMove", 0.8],
    ["touchEnd", 0.8],
  ])) {
    // A finger that lifts in motion flings, and the next tap only stops that.
    await page.waitForTimeout(300);
    await touch.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: type === "touchEnd" ? [] : [{ x: frame.x + x * frame.width, y: frame.y + 0.7 * frame.height }],
    });
  }
  assert((await selected()) > one);
  assert.equal(await undo.innerText(), "Undo the stroke");
  await undo.tap();
  await page.locator(".history [aria-label=Redo][aria-disabled=false]").waitFor();
  assert.equal(await selected(), one);
  await keys.press("Control+z");
  assert.equal(await undo.innerText(), "Undo teaching Zorb");
  await button("Redo").click();
  assert.equal(await selected(), one);
});

test("arrows pan a zoomed photo, and a selection and cuts outlast leaving and the slider", async () => {
  const [before, address] = [await selected(), page.url()];
  await keys.press("+");
  await keys.press("+");
  const left = async () => (await page.locator(".frame").boundingBox())?.x ?? 0;
  const start = await left();
  await keys.press("ArrowRight");
  assert((await left()) < start && page.url() === address);
  await openToTeach("beach.jpg");
  assert.equal(await selected(), before);

  await keys.press("Escape");
  await keys.press("x");
  await drag([0.5, 0.01], [0.5, 0.99]);
  await page.getByRole("slider", { name: "Pieces" }).fill("0");
  await drag([0.2, 0.08]);
  const right = await page.locator(".selected").evaluate((path) => {
    const [{ right }, frame] = [path.getBoundingClientRect(), path.closest(".frame")?.getBoundingClientRect()];
    return frame ? (right - frame.left) / frame.width : 1;
  });
  assert(right < 0.53, `the selection ends at ${right}`);
});

test("Enter completes a known name, and the form is empty after a lesson", async () => {
  await conceptField.pressSequentially("Mount");
  await keys.press("Enter");
  assert.equal(await conceptField.inputValue(), "Mountain");
  await keys.press("Enter");
  await page.locator(".corrections").getByText("Mountain").waitFor();
  assert.equal(await conceptField.inputValue(), "");
  await keys.press("Control+z");
  await sees("Undid teaching Mountain");
});

test("a concept is renamed and moved, and its last example leaves no other button under the pointer", async () => {
  await visit("Concepts");
  await button("Rename").click();
  await page.getByLabel("Its new name").fill("Thicket");
  await keys.press("Enter");
  await page.getByRole("heading", { name: "Thicket", exact: true }).waitFor();
  await button("Move").click();
  await page.getByLabel("It is a kind of").selectOption("Vegetation");
  await page.getByRole("dialog").getByRole("button", { name: "Move" }).click();
  await sees("It is a kind of Vegetation.");
  await button("Remove this example").click();
  await page.locator(".card").getByText("Removed").waitFor();
  assert.equal(await button("Remove this example").count(), 0);
});

test("a phrase becomes a concept in one step, and a no takes a photo from it", async () => {
  await search("puppy without snow");
  await sees(/Read as: .*puppy.*no snow/);
  await search("bernese");
  await tile("dog-1.jpg").waitFor();
  await audit("phrase");
  await button("Make it a concept").click();
  await button("Learn it").click();
  await button("No").first().waitFor();
  await settle();
  const { total } = await api("search?q=bernese");
  await audit("sharpening");
  await button("No").first().click();
  while (!(await api("status")).undo.startsWith("rejecting")) await page.waitForTimeout(50);
  await settle();
  assert((await api("search?q=bernese")).total < total);
});

test("a saved search that finds nothing can be removed, and that undone", async () => {
  await search("snow and not snow");
  await button("Save search").click();
  await page.getByLabel("Name").fill("Never");
  await keys.press("Enter");
  await button("Remove saved search").click();
  await page.getByRole("status").getByRole("button", { name: "Undo" }).click();
  await page.getByRole("navigation", { name: "Saved" }).getByText("Never").waitFor();
});

test("results are exported and charted", async () => {
  await visit("Photos");
  await button("Export").click();
  await page.getByLabel("Format").selectOption("csv");
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
  assert.equal(
    readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n").length,
    7,
  );
  await button("Over time").click();
  await page.waitForFunction(
    () => /** @type {HTMLImageElement} */ (document.querySelector(".chart img"))?.naturalWidth > 0,
  );
  await audit("chart");
  await keys.press("Escape");
});

test("the keyboard alone gets from a search to an explanation and back", async () => {
  await keys.press("/");
  await keys.type("sand");
  await keys.press("Enter");
  await page.locator(".tile a:focus").waitFor();
  const first = await page.locator(".tile a:focus").getAttribute("href");
  await keys.press("Enter");
  await legend("Sand").waitFor();
  for (let tabs = 0; !(await focused())?.startsWith("Sand"); tabs++) {
    assert(tabs < 25);
    await keys.press("Tab");
  }
  await keys.press("Enter");
  await page.locator("article:focus").waitFor();
  await keys.press("Escape");
  assert.match(`${await focused()}`, /^Sand/);
  await keys.press("Escape");
  assert.equal(await page.locator(".tile a:focus").getAttribute("href"), first);
});

test("the keyboard alone brushes, teaches, renames, reviews, exports and adds a folder", async () => {
  await enter(page.locator(".tile a").first());
  await page.locator(".legend").waitFor();
  await enter(crosshair);
  await page.locator("article:focus").waitFor();
  await type("Escape", "t", "b");
  await enter(crosshair);
  await type(...Array(8).fill("ArrowLeft"), "ArrowDown", "ArrowDown", "Enter");
  assert((await selected()) >= 1);
  await audit("crosshair");
  await type("n", ..."Keyed", "Enter");
  await legend("Keyed").waitFor();

  const views = page.getByRole("navigation", { name: "Views" });
  await enter(views.getByRole("link", { name: "Concepts" }));
  await enter(button("Rename"));
  await type("Control+a", ..."Typed", "Enter");
  await page.getByRole("heading", { name: "Typed", exact: true }).waitFor();

  await settle();
  await enter(views.getByRole("link", { name: "Review" }));
  await enter(button("No").first());
  await page.locator(".given").waitFor();

  await enter(views.getByRole("link", { name: "Photos" }));
  await enter(button("Export"));
  await Promise.all([page.waitForEvent("download"), enter(button("Download"))]);
  cpSync(join(DATA, "siftflow/test/images/coast_bea3.jpg"), join(folder, "keyed/one.jpg"));
  await enter(button("Folders"));
  await reach(page.getByRole("dialog").getByRole("textbox"));
  await keys.type(join(folder, "keyed"));
  await type("Enter");
  await tile("one.jpg").waitFor();
  await type("Escape");
  await settle();
});

test("a photo in a new tab has a next one and its path, and a moved one says so", async () => {
  await visit("Photos");
  const address = origin + (await page.locator(".tile a").first().getAttribute("href"));
  await page.goto(address);
  await button("The next photo").waitFor();
  const path = await page.locator("section small", { hasText: folder }).innerText();
  renameSync(path, `${path}.away`);
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.reload();
  await sees("The file is offline, or has moved");
  await visit("Photos");
  await page.locator(".tile.missing").getByText("Offline or moved").waitFor();
  renameSync(`${path}.away`, path);
});

test("on a phone, a tapped region's explanation comes into sight", async () => {
  await page.setViewportSize({ width: 390, height: 700 });
  await tile("forest.jpg").tap();
  await page.locator(".frame[style]").waitFor();
  await page.locator(".surface").tap();
  const reason = await page.locator(".reasons li").first().boundingBox();
  assert(reason && reason.y + reason.height < 670);
  await page.setViewportSize({ width: 1280, height: 800 });
});

test("twenty quick answers are all stored, though the page is left and the server stopped at once", async () => {
  copyPhotos("siftflow/test/images", "more", 5);
  await serve("more", "--no-words");
  await settle();
  await visit("Review");
  await page.locator(".card").nth(20).waitFor();
  const before = (await examples()).length;
  await keys.press("y");
  await sees("Confirmed as");
  await page.evaluate(() => {
    for (const yes of [...document.querySelectorAll("button[data-key=y]")].slice(0, 19))
      yes.dispatchEvent(new Event("click"));
  });
  await page.getByText("Confirmed as").nth(19).waitFor();
  await serve("--no-words");
  assert.equal((await examples()).length - before, 20);
});
