// The main paths, for each browser, and a Ctrl-C at the server's terminal. The tests run in order.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  audit,
  button,
  copyPhotos,
  downloadsPath,
  drag,
  examples,
  legend,
  name,
  ONTOPIC,
  openToTeach,
  page,
  search,
  sees,
  selected,
  serve,
  settle,
  start,
  tile,
  type,
  visit,
} from "./driver.js";

test("a search leads to a photo, its explanation and back", async () => {
  copyPhotos("siftflow/test/images", "photos", 20);
  await serve("photos", "--no-words");
  await settle();
  await search("beach scene");
  await tile("beach.jpg").locator(".match").first().waitFor();
  await audit("anywhere-search");
  await tile("beach.jpg").click();
  await legend("Sand").waitFor();
  await drag([0.5, 0.08]);
  await page.getByRole("article", { name: "Explanation" }).waitFor();
  await audit("anywhere-photo");
  await type("Escape", "Escape");
  await tile("beach.jpg").waitFor();
});

test("a thing is selected, brushed and taught, and undo brings its selection back", async () => {
  await openToTeach("dog-1.jpg");
  await type("v");
  await drag([0.5, 0.8]);
  await sees("of the photo is selected");
  await type("b");
  await drag([0.05, 0.05], [0.3, 0.05]);
  const marked = await selected();
  await name("Dog");
  await type("Control+z");
  await sees("Undid teaching Dog");
  assert.deepEqual([await selected(), await examples()], [marked, []]);
});

test("an export downloads", async () => {
  await visit("Photos");
  await button("Export").click();
  await button("Download").click();
  // Firefox saves the file, but does not tell Playwright.
  const saved = () => readdirSync(downloadsPath).map((file) => readFileSync(join(downloadsPath, file), "utf8"));
  for (let tries = 0; tries < 200 && !saved().join().includes("</html>"); tries++) await sleep(100);
  assert.match(saved().join(), /beach\.jpg.*<\/html>/s);
});

test("Ctrl-C at the terminal keeps the answers that were given, and the page says that the server has gone", async () => {
  const command = `exec '${ONTOPIC}' serve --port 0 --no-words`;
  const terminal = await start("script", ["--quiet", "--return", "--command", command, "/dev/null"]);
  await settle();
  await visit("Review");
  for (let answers = 0; answers < 5; answers++) await button("Yes").first().click();
  await page.getByText("Confirmed as").nth(4).waitFor();
  terminal.stdin.write("\x03");
  assert.deepEqual(await once(terminal, "exit"), [0, null]);
  await page.locator("footer").getByText("ontopic does not answer").waitFor();
  await serve("--no-words");
  assert.equal((await examples()).length, 5);
});
