// Drives the page of a real `ontopic serve` in Chromium. The tests are one story, and run in order.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  audit,
  browser,
  button,
  crosshair,
  DATA,
  drag,
  enter,
  folder,
  legend,
  MARKUP,
  name,
  ONTOPIC,
  openToTeach,
  options,
  origin,
  page,
  search,
  sees,
  selected,
  serve,
  settle,
  tile,
  token,
  type,
  visit,
} from "./driver.js";

test("an empty library takes a folder without a restart", async () => {
  await serve();
  await page.getByLabel("The path of a folder").fill("fotos");
  await page.keyboard.press("Enter");
  await sees("There is no folder");
  await audit("empty");
  await page.getByLabel("The path of a folder").fill(join(folder, "photos"));
  await page.keyboard.press("Enter");
  await sees("6 photos");
  await settle();
  await audit("photos");
});

test("a beach scene is found by completion, with its regions, and Back works", async () => {
  await page.getByRole("combobox", { name: "Search" }).pressSequentially("bea");
  await page.getByRole("option", { name: /^beach scene/ }).click();
  await tile("beach.jpg").locator(".match").first().waitFor();
  assert.equal(page.url(), `${origin}/?q=beach+scene&token=${token}`);
  assert.equal(await tile("forest.jpg").count(), 0);
  await page.goBack();
  await tile("forest.jpg").waitFor();
  await search("beech scene");
  await page.getByRole("link", { name: "“beach scene”" }).click();
});

test("a photo explains its regions, and zooms", async () => {
  await tile("beach.jpg").click();
  await legend("Sand").waitFor();
  await drag([0.5, 0.08]);
  const why = page.getByRole("article", { name: "Explanation" });
  await why.getByRole("heading", { name: /^(Sky|Cloud)$/ }).waitFor();
  assert.match(await why.innerText(), /why.*It looks.* like (Sky|Cloud)\..*similar examples/is);
  assert.doesNotMatch(await why.innerText(), /grade|\+\d|false/);
  assert(await page.locator(".matches path").count());
  await audit("photo");
  await why.getByText("Weights and axioms").click();
  assert.match(await why.innerText(), /evidence.*_A>=.*runner-up.*measured facts/is);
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
  await audit("concepts");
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
  await audit("teaching");
  await page.keyboard.press("m");
  const merged = await page.locator(".corrections .named").innerText();

  await page.keyboard.press("p");
  await pieces.fill("4");
  await page.waitForFunction(
    () => (document.querySelector(".borders")?.getAttribute("d")?.split("M").length ?? 0) > 90,
  );
  await legend("Sand").click();
  await button("Not Sand").click();
  await page.locator(".corrections").getByText("Not Sand").waitFor();
  for (const correction of ["Not Sand", merged]) {
    await button(`Remove “${correction}”`).click();
    await button(`Remove “${correction}”`).waitFor({ state: "detached" });
  }
});

test("an uncertain region is confirmed and that undone, and a search is saved as a scene", async () => {
  await visit("Review");
  await button("Yes").first().click();
  await sees("Confirmed as");
  await audit("review");
  await page.keyboard.press("Control+z");
  await page.getByText("Confirmed as").waitFor({ state: "detached" });
  await search("sky above sea");
  await button("Save as a scene").click();
  await page.getByLabel("Name").fill("McDonald iPhone pics");
  await button("Save").click();
  await page.getByRole("navigation", { name: "Saved" }).getByRole("link", { name: "McDonald iPhone pics" }).click();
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
    const photos = Array.from({ length: 200 }, (_, at) => ({
      id: real.photos[0].id,
      name: `${offset + at}`,
      offline: false,
    }));
    await route.fulfill({ json: { ...real, total: 100_000, photos } });
  });
  await page.goto(origin);
  await tile("0").waitFor();
  await page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
  await tile("99999").click();
  await page.goBack();
  await tile("99999").waitFor();
  await page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight / 2));
  await tile("50000").waitFor();
  await page.waitForFunction(() => history.state.scroll === document.querySelector("main")?.scrollTop);
  await page.reload();
  await tile("50000").waitFor();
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
  await audit("gallery");
  for (const kind of ["drop", "paste"]) {
    const bytes = [...readFileSync(join(folder, "photos/dog-1.jpg"))];
    await page.evaluate(
      ({ kind, bytes }) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], `${kind}.jpg`));
        dispatchEvent(
          kind === "drop"
            ? new DragEvent(kind, { dataTransfer: data })
            : new ClipboardEvent(kind, { clipboardData: data }),
        );
      },
      { kind, bytes },
    );
    await page.getByRole("heading", { name: `${kind}.jpg` }).waitFor();
  }
});

test("the keyboard alone chooses a photo in the gallery, and draws its rectangle", async () => {
  await page.reload();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), enter(button("Choose a photo"))]);
  await chooser.setFiles(join(folder, "photos/dog-3.jpg"));
  await page.locator(".classes").waitFor();
  await enter(crosshair);
  await type("Enter", ...Array(11).fill(["ArrowLeft", "ArrowUp"]).flat(), "Enter");
  await type(...Array(22).fill(["ArrowRight", "ArrowDown"]).flat(), "Enter");
  await page.locator(".cutout .lit").waitFor();
  assert.match(await page.locator(".classes h2").first().innerText(), /bernese mountain dog/i);
});

test("a browser that never had the token is told what to open", async () => {
  const stranger = await browser.newPage();
  await stranger.goto(origin);
  await stranger.locator("footer").getByText("Open the address that").waitFor();
  await stranger.close();
});
