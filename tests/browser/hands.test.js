// What the user clicks is what is stored, at a person's pace and with a slow server. The tests run in order.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  api,
  audit,
  button,
  copyPhotos,
  drag,
  examples,
  legend,
  name,
  ONTOPIC,
  openToTeach,
  options,
  page,
  search,
  sees,
  selected,
  serve,
  settle,
  slowly,
  tile,
  type,
  visit,
} from "./driver.js";

const conceptField = page.getByRole("combobox", { name: "Concept", exact: true });
const names = () => page.locator(".tile a > p").allTextContents();
const cards = page.locator(".queue .card");
/** @type {(count: number) => Promise<void>} */
const stored = async (count) => {
  for (let tries = 0; tries < 300 && (await examples()).length !== count; tries++) await sleep(100);
  assert.equal((await examples()).length, count);
  await settle();
};
/** @param {number} share */
const selects = (share) => sees(`${share}% of the photo is selected`);

test("a click selects a thing, a box another, and a click on the selection takes a part out", async (context) => {
  copyPhotos("siftflow/test/images", "photos", 10);
  copyPhotos("dogs/references/bernese_mountain_dog", "photos", 1);
  await serve("photos", "--no-words");
  await settle();
  await openToTeach("dog-1.jpg");
  await slowly(context);
  await type("v");
  await drag([0.5, 0.8]);
  await sees("of the photo is selected");
  const dog = await selected();
  assert(dog > 15 && dog < 80, `${dog}`);
  await audit("selecting");
  // Undo waits for the outline that is on its way.
  await drag([0.02, 0.02]);
  await type("Control+z");
  await sleep(2000);
  assert.equal(await selected(), dog);
  await name("Dog");

  await openToTeach("beach.jpg");
  await type("v");
  await drag([0.01, 0.01], [0.99, 0.99]);
  await sees("of the photo is selected");
  const all = await selected();
  await drag([0.5, 0.05]);
  await sleep(2000);
  const rest = await selected();
  assert(all > 90 && rest < all - 10 && rest > 25, `${all} ${rest}`);
  await type("Escape");
});

test("an answer stays on its tile, tiles keep their places, and a second click does nothing", async (context) => {
  await openToTeach("dog-2.jpg");
  await drag([0.45, 0.2], [0.45, 0.7], [0.55, 0.7], [0.55, 0.2]);
  await name("Dog");
  await settle();
  await search("dog");
  await button("No").nth(2).waitFor();
  await sleep(2500);
  await slowly(context);
  const before = await names();
  const first = page.locator(".tile", { has: button("No") }).first();
  const aimed = await first.locator("a > p").textContent();
  const { x = 0, y = 0 } = (await first.getByRole("button", { name: "No", exact: true }).boundingBox()) ?? {};
  await page.mouse.click(x + 10, y + 10);
  await sees("Noted");
  for (let looks = 0; looks < 30; looks++) {
    assert.equal(await page.getByText("Noted").count(), 1);
    assert.deepEqual(await names(), before);
    if (looks % 10 === 5) await page.mouse.click(x + 10, y + 10);
    await sleep(200);
  }
  const rejections = (await examples()).filter(({ role }) => role === "rejected");
  assert.deepEqual(
    rejections.map((own) => own.name),
    [aimed],
  );
  await button("Show the new results").waitFor();
  await audit("answered");
  await button("Show the new results").click();
  await tile(`${aimed}`).waitFor({ state: "detached" });
});

test("an answer that fails to arrive is never noted", async (context) => {
  await page.route("**/api/examples?*", (route) => sleep(500).then(() => route.abort()));
  context.after(() => page.unrouteAll());
  await button("No").first().waitFor();
  const undo = await page.locator(".history button").first().innerText();
  await page.evaluate(() => {
    const note = () => document.body.textContent.includes("Noted") && Object.assign(window, { wasNoted: true });
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  await button("No").first().click();
  await sees("does not answer");
  assert.equal(await page.locator(".given").count(), 0);
  assert.equal(await page.evaluate("window.wasNoted"), undefined);
  assert.equal(await page.locator(".history button").first().innerText(), undo);
});

test("a card shows its own answer, though another region of its photo gets the opposite one", async (context) => {
  await visit("Review");
  const card = cards.filter({ has: button("No") }).first();
  const file = await card.getAttribute("title");
  const concept = (await card.locator("h2").innerText()).replace("?", "");
  const photo = (await api("search?limit=500")).photos.find(
    (/** @type {{ name: string }} */ own) => own.name === file,
  ).id;
  const { width, height } = (await api(`photos/${photo}`)).region_map;
  const corner = {
    width,
    height,
    runs: [
      [1, 9],
      [0, width * height - 9],
    ],
  };
  const data = { photo, concept, mask: corner };
  await page.request.post(page.url().replace("/?", "/api/examples?"), { data });
  await slowly(context);
  const count = (await examples()).length;
  await card.getByRole("button", { name: "No", exact: true }).click();
  await stored(count + 1);
  await sleep(4000);
  assert.equal(await page.locator(".given").innerText(), `Not ${concept}`);
  const again = (await api("search?q=dog")).photos.length;
  assert((await api("uncertain?concept=Dog")).length < again, "taught regions are not asked about");
});

test("Change comes back to its card, which shows the correction", async (context) => {
  await slowly(context);
  const before = await cards.evaluateAll((all) => all.map((card) => card.getAttribute("title")));
  await cards.nth(13).getByRole("link", { name: "Change" }).click();
  await name("Zorb");
  await type("Escape", "Escape");
  await cards.nth(13).getByText("Changed to Zorb").waitFor();
  const after = await cards.evaluateAll((all) => all.map((card) => card.getAttribute("title")));
  assert.deepEqual(after.slice(0, before.length), before);
  assert(await cards.nth(13).evaluate((card) => card === document.activeElement));
  assert((await page.locator("main").evaluate((main) => main.scrollTop)) > 300);
});

test("Y and N go on past the end of the queue", async (context) => {
  await slowly(context, () => 100);
  const count = (await examples()).length;
  const given = await page.locator(".given").count();
  for (let presses = 0; presses < 18; presses++) {
    await type(presses % 2 ? "y" : "n");
    await sleep(350);
  }
  const answers = (await page.locator(".given").count()) - given;
  const passed = await cards.getByText("What is this?").count();
  assert(answers + passed >= 18 && (await cards.count()) > 24, `${answers} and ${passed}`);
  await stored(count + answers);
});

test("a photo with some other correction is still offered", async () => {
  const [doubt] = await api("uncertain?concept=Sky&limit=500");
  const { width, height } = doubt.mask;
  const mask = {
    width,
    height,
    runs: [
      [0, width * height - 9],
      [1, 9],
    ],
  };
  await page.request.post(page.url().replace("/?", "/api/examples?"), {
    data: { photo: doubt.photo, concept: "Zorb", mask },
  });
  await settle();
  assert(
    (await api("uncertain?concept=Sky&limit=500")).some(
      (/** @type {{ photo: string }} */ own) => own.photo === doubt.photo,
    ),
  );
});

test("strokes outlast a step to the next photo, and undo takes the last of them", async (context) => {
  await openToTeach("beach.jpg");
  await slowly(context);
  const count = (await examples()).length;
  await type("b");
  await drag([0.1, 0.2], [0.9, 0.2]);
  const one = await selected();
  await drag([0.1, 0.7], [0.9, 0.7]);
  const two = await selected();
  await button("The next photo").click();
  await page.getByRole("heading", { name: "beach.jpg" }).waitFor({ state: "detached" });
  await button("The previous photo").click();
  await selects(two);
  await type("Control+z");
  assert.equal(await selected(), one);
  await type("Control+Shift+z");
  await button("The next photo").click();
  await sees("Nothing is selected");
  await type("Control+z");
  await selects(one);
  assert.equal((await examples()).length, count);
});

test("a stroke made while a lesson is saved stays, its message does too, and undo brings its selection back", async (context) => {
  await slowly(context, () => 700);
  const count = (await examples()).length;
  const lesson = await selected();
  await type("b");
  await conceptField.fill("Beacon");
  await type("Enter");
  await drag([0.1, 0.8], [0.4, 0.8]);
  const stroke = await selected();
  await sees("Learned the new concept Beacon");
  assert(stroke > 0 && stroke < lesson);
  assert.equal(await selected(), stroke);
  await type("Control+z", "Control+z");
  assert.equal(await selected(), lesson);
  await stored(count);
  await name("Beacon");
  await sees("Learned the new concept Beacon");
  await sleep(2500);
  assert(await page.getByRole("status").getByRole("button", { name: "Undo" }).isVisible());
});

test("undoing a rename shows the concept under its old name, with its examples", async (context) => {
  await visit("Concepts");
  await page.locator(".tree").getByText("Beacon").click();
  await slowly(context);
  await button("Rename").click();
  await page.getByLabel("Its new name").fill("Lantern");
  await type("Enter");
  await page.getByRole("heading", { name: "Lantern", exact: true }).waitFor();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await type("Control+z");
  await page.getByRole("heading", { name: "Beacon", exact: true }).waitFor();
  await sleep(1500);
  assert.deepEqual(await page.locator(".card").allInnerTexts(), ["beach.jpg"]);
  assert.match(page.url(), /concept=Beacon/);
});

test("teaching Forest says why the region is a Tree", async () => {
  await openToTeach("forest.jpg");
  await drag([0.1, 0.3], [0.9, 0.3]);
  await conceptField.fill("Forest");
  await type("Enter");
  await sees(/Learned Forest.*labelled Tree/);
  await page.locator(".names").getByText("· Forest").first().waitFor();
  await legend("Tree").waitFor();
});

test("No can be clicked beside Mark it", async (context) => {
  await page.route("**/api/photos/*/matches?*", async (route) => {
    const matches = await (await route.fetch()).json();
    for (const region of matches.regions) region.cover = 1;
    await route.fulfill({ json: matches });
  });
  context.after(() => page.unrouteAll({ behavior: "ignoreErrors" }));
  await visit("Photos");
  await search("dog");
  const asking = page.locator(".tile", { has: page.getByRole("link", { name: "Mark it" }) }).first();
  await asking.getByRole("button", { name: "No", exact: true }).click();
  await sees("Noted: Not Dog");
  await settle();
});

test("a stroke and a rejection wait for the click before them", async (context) => {
  await openToTeach("beach.jpg");
  await slowly(context, () => 600);
  await type("v");
  await drag([0.5, 0.05]);
  await type("b");
  await drag([0.1, 0.9], [0.9, 0.9]);
  await sees("of the photo is selected");
  const both = await selected();
  await type("Control+z");
  const sky = await selected();
  assert(sky > 10 && sky < both, `${sky} ${both}`);
  await type("Control+z", "v");
  const count = (await examples()).length;
  await drag([0.5, 0.05]);
  await type("r");
  await sees(/Noted: that is not (Sky|Cloud)/);
  await stored(count + 1);
  await button("The next photo").click();
  await page.getByRole("heading", { name: "beach.jpg" }).waitFor({ state: "detached" });
  await type("Control+z");
  await selects(sky);
  await stored(count);
});

test("a held key answers once, and undo goes back to its card", async () => {
  await visit("Review");
  const card = cards.filter({ has: button("Yes") }).first();
  await card.focus();
  const place = await card.evaluate((element) => [...(element.parentElement?.children ?? [])].indexOf(element));
  const count = (await examples()).length;
  for (let repeats = 0; repeats < 5; repeats++) await page.keyboard.down("n");
  await page.keyboard.up("n");
  assert.equal(await page.locator(".given").count(), 1);
  await stored(count + 1);
  await type("Control+z", "y");
  await cards.nth(place).getByText("Confirmed as").waitFor();
  assert.equal(await page.locator(".given").count(), 1);
  await settle();
});

test("undo takes back a saved scene, and names a lesson that was given elsewhere", async () => {
  await visit("Photos");
  await search("tree and sky");
  await button("Save as a scene").click();
  await page.getByLabel("Name", { exact: true }).fill("Glade");
  await type("Enter");
  await sees("Saved the scene Glade");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const count = (await examples()).length;
  await button("Export").focus();
  await type("Control+z");
  await sees("Removed Glade");
  assert.equal((await examples()).length, count);
  await sleep(1000);

  execFileSync(ONTOPIC, ["teach", "Pier", "photos/beach.jpg", "--at", "20,200", "--no-words"], options);
  await page.locator(".history button").first().getByText("teaching Pier").waitFor();
  await type("Control+z");
  await sees("Undid teaching Pier");
  await stored(count);
});
