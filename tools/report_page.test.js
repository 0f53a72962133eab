// The report in real Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, openReport } from "./browser.js";

const browser = await launch();
after(() => browser.close());

// Every test also fails on a console message, an exception or a request for anything but the page.
function pageTest(name, { flags, ...options }, body) {
  test(name, async () => {
    const page = await browser.newPage(options);
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on(
      "request",
      (request) => request.isNavigationRequest() || complaints.push(request.url()),
    );
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    await openReport(page, flags);
    await body(page, JSON.parse(await page.locator("#data").textContent()));
    assert.deepEqual(complaints, []);
    await page.close();
  });
}

const go = (page, moment) => page.locator("#moment").fill(String(moment));
const time = (page) => page.locator("#time").textContent();
const shown = async (page, card, part) =>
  (await page.locator(".card").nth(card).locator(`${part} .value`).allTextContents()).map((text) =>
    parseInt(text),
  );

pageTest("after 6 s every item is where arithmetic puts it", {}, async (page) => {
  await go(page, 2);
  assert.equal(await time(page), "6 s of 75 s");
  // Source, queue, blocked thread, downloading, finished.
  assert.deepEqual(await shown(page, 0, ".places"), [0, 0, 0, 0, 100]);
  assert.deepEqual(await shown(page, 1, ".places"), [0, 0, 88, 4, 8]);
  assert.deepEqual(await shown(page, 2, ".places"), [0, 88, 0, 4, 8]);
  assert.deepEqual(await shown(page, 3, ".places"), [86, 2, 0, 4, 8]);
  assert.deepEqual(await page.locator(".verdict").allTextContents(), [
    "✗ fails",
    "✗ fails",
    "✗ fails",
    "✓ passes",
  ]);
});

for (const flags of [
  ["--all"],
  ["--items", "1000"],
  ["--jitter", "0.5", "--traffic", "bursty", "--fail", "3"],
]) {
  pageTest(
    `numbers and squares equal the recording with ${flags.join(" ")}`,
    { flags },
    async (page, data) => {
      const times = [
        ...new Set(data.strategies.flatMap(({ recording }) => recording.frames.time)),
      ].sort((a, b) => a - b);
      for (const moment of [0, 1, 7, times.length >> 1, times.length - 1]) {
        await go(page, moment);
        for (const [card, { recording }] of data.strategies.entries()) {
          const frame = recording.frames.time.findLastIndex((at) => at <= times[moment]);
          const [running, live, waiting] = ["running", "live", "waiting"].map(
            (name) => recording.frames[name][frame],
          );
          assert.deepEqual(await shown(page, card, ".curves"), [running, live, waiting]);
          const places = await shown(page, card, ".places");
          assert.deepEqual([places[1] + places[2], places[3]], [waiting, running]);
          const drawn = await page
            .locator(".card")
            .nth(card)
            .locator(".place")
            .evaluateAll((pictures) =>
              pictures.map((svg) =>
                Math.round(
                  svg.querySelector(".items").getTotalLength() +
                    svg.querySelector(".failed").getTotalLength(),
                ),
              ),
            );
          assert.deepEqual(drawn, places);
        }
      }
    },
  );
}

pageTest("play, pause, step and the slider work by keyboard", {}, async (page) => {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Enter");
  await page.clock.runFor(1000);
  assert.equal(await time(page), "6 s of 75 s");
  await press("Space");
  await page.clock.runFor(5000);
  assert.equal(await time(page), "6 s of 75 s");
  await press("Tab", "Enter");
  assert.equal(await time(page), "3 s of 75 s");
  await press("Tab", "Enter", "Enter");
  assert.equal(await time(page), "9 s of 75 s");
  await press("Tab", "ArrowRight");
  assert.equal(await time(page), "12 s of 75 s");
  await page.locator("#play").click();
  await page.clock.runFor(20_000);
  assert.equal(await time(page), "75 s of 75 s");
  assert.equal(await page.locator("#play").textContent(), "Play");
});

pageTest("the source is the real file, as text", { flags: ["--all"] }, async (page, data) => {
  const files = data.strategies.map(({ file }) =>
    readFileSync(join(import.meta.dirname, "..", file), "utf8"),
  );
  assert.deepEqual(await page.locator("#sources pre").allTextContents(), files);
});

pageTest(
  "a pitfall says who waits for what once it hangs",
  { flags: ["pitfall/worker_exits"] },
  async (page) => {
    assert.equal(await page.locator(".waits").textContent(), "");
    await page.locator("#step").click();
    assert.match(await page.locator(".waits").textContent(), /4 workers: gone/);
  },
);

pageTest("the sweep marks its best limit in words", {}, async (page) => {
  assert.deepEqual(await page.locator(".best td").allTextContents(), [
    "8",
    "39 s",
    "0",
    "8 MB",
    "2.56",
    "best",
  ]);
});

pageTest(
  "it fits a phone, in the dark",
  { flags: ["--all"], viewport: { width: 360, height: 640 }, colorScheme: "dark" },
  async (page) => {
    assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 360);
    const colour = await page
      .locator("body")
      .evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
    assert.ok(colour.match(/\d+/g).every((channel) => channel < 64));
  },
);

for (const [items, text] of [
  ["0", /downloading0/],
  ["5000", /out of threads/],
]) {
  pageTest(
    `it says what there is to say of ${items} items`,
    { flags: ["--items", items] },
    async (page) => {
      assert.match(await page.locator(".places").first().textContent(), text);
    },
  );
}
