// Seeded sequences of strokes, lessons, answers, undo and redo against a server of changing speed. A plain model of the
// history says what must be stored afterwards, and what the page must show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  copyPhotos,
  drag,
  examples,
  ONTOPIC,
  openToTeach,
  options,
  page,
  selected,
  serve,
  settle,
  slowly,
  type,
  visit,
} from "./driver.js";

const STEPS = 30;

/** @param {number} seed */
function generator(seed) {
  return () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
}

/** @typedef {{ selected: number, examples: string[] }} State */

for (const seed of [20_011, 77_003]) {
  test(`after the random sequence ${seed}, the page agrees with the stored examples`, async (context) => {
    copyPhotos("siftflow/test/images", "photos", 20);
    execFileSync(ONTOPIC, ["init", "--kb", `kb-${seed}`], options);
    await serve("photos", "--classic", "--kb", `kb-${seed}`, "--library", `${seed}.db`);
    await settle();
    const random = generator(seed);
    const delays = generator(seed + 1);
    await slowly(context, () => 250 * delays() ** 2);
    /** @type {State[]} The present one is the last. */
    const done = [{ selected: 0, examples: [] }];
    /** @type {State[]} */
    const undone = [];
    const now = () => done[done.length - 1];
    const note = (/** @type {Partial<State>} */ changes) => {
      done.push({ ...now(), ...changes });
      undone.length = 0;
    };
    /** Undo and redo stay above `floor`, and so within one view. */
    const travel = async (/** @type {number} */ floor) => {
      const [from, to, keys] =
        undone.length && random() < 0.4 ? [undone, done, "Control+Shift+z"] : [done, undone, "Control+z"];
      if (from === done && done.length <= floor) return;
      to.push(...from.splice(-1));
      await type(keys);
    };
    const agrees = async () => {
      const list = async () => (await examples()).map(({ role, concept, name }) => `${role} ${concept} ${name}`).sort();
      const expected = now().examples.toSorted();
      for (let tries = 0; tries < 100 && `${await list()}` !== `${expected}`; tries++) await sleep(300);
      await sleep(1500);
      await settle();
      assert.deepEqual(await list(), expected);
    };

    await openToTeach("beach.jpg");
    await type("b");
    for (let step = 0; step < STEPS; step++) {
      const choice = random();
      if (choice < 0.35) await travel(1);
      else if (choice < 0.65 && now().selected) {
        const concept = `Thing${step}x`;
        await page.getByRole("combobox", { name: "Concept", exact: true }).fill(concept);
        await type("Enter");
        note({ selected: 0, examples: [...now().examples, `taught ${concept} beach.jpg`] });
      } else {
        // Controls and messages float over the photo's lower edge.
        await drag([0.1, 0.05 + 0.7 * random()], [0.9, random()]);
        note({ selected: await selected() });
      }
      assert.equal(await selected(), now().selected, `step ${step}`);
      await sleep(200 * random());
    }
    await agrees();
    const corrections = await page.locator(".corrections .named").allInnerTexts();
    assert.deepEqual(
      corrections,
      now().examples.map((own) => own.split(" ")[1]),
    );

    await visit("Review");
    const open = page.locator(".card", { has: page.locator("[data-key=y]") });
    const floor = done.length;
    undone.length = 0;
    for (let step = 0; step < STEPS; step++) {
      if (random() < 0.4) await travel(floor);
      else {
        const card = open.nth(Math.floor(3 * random()));
        const concept = (await card.locator("h2").innerText())
          .replace("?", "")
          .replace(/ (.)/g, (_, first) => first.toUpperCase());
        const [role, key] = random() < 0.5 ? ["taught", "y"] : ["rejected", "n"];
        note({ examples: [...now().examples, `${role} ${concept} ${await card.getAttribute("title")}`] });
        await card.locator(`[data-key=${key}]`).click();
      }
      await sleep(200 * random());
    }
    await agrees();
    const shown = await page
      .locator(".card:has(.given)")
      .evaluateAll((cards) =>
        cards.map(
          (card) =>
            `${card.querySelector(".given")?.textContent?.startsWith("Not") ? "rejected" : "taught"} ${card.getAttribute("title")}`,
        ),
      );
    const answers = now().examples.slice(done[floor - 1].examples.length);
    assert.deepEqual(shown.sort(), answers.map((own) => own.replace(/ \S+/, "")).sort());
  });
}
