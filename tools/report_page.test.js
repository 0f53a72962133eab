// The report, opened from a file in real Chromium and Firefox.
/* global document, window */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, makeReport, run } from "./browser.js";

/** @typedef {import("puppeteer-core").Page} Page */

/** @type {Record<string, Page>} */
const pages = {};
const complaints = [];
for (const name of ["chromium", "firefox"]) {
  const browser = await launch(name);
  after(() => browser.close());
  const page = (pages[name] = await browser.newPage());
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => {
    if (!request.isNavigationRequest() && request.url() !== "data:,")
      complaints.push(request.url());
  });
}

const reports = new Map();
const words = (flags) => flags.split(" ").filter(Boolean);

/**
 * Runs `body` in each browser. It also fails on a console message, an exception, or a request for
 * anything but the page.
 * @param {string} name @param {string} flags For `./run report`.
 * @param {(page: Page) => Promise<void>} body
 */
function pageTest(name, flags, body) {
  for (const [browser, page] of Object.entries(pages)) {
    test(`${browser}: ${name}`, async () => {
      if (!reports.has(flags)) reports.set(flags, makeReport(words(flags)));
      await page.setViewport({ width: 1366, height: 768 });
      await page.goto(await reports.get(flags));
      await body(page);
      assert.deepEqual(complaints.splice(0), []);
    });
  }
}

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((e) => e.textContent));
const text = async (page, selector) => (await texts(page, selector)).join(" | ");
const box = (page, selector) => page.$eval(selector, (e) => e.getBoundingClientRect().toJSON());
const card = (section, name) => `[id="${section}-${name}"]`;
/** Moves a section's slider to a share of its length. */
const drag = (page, section, share) =>
  page.$eval(
    `#${section} input`,
    (slider, share) => {
      slider.value = share * slider.max;
      slider.dispatchEvent(new Event("input"));
    },
    share,
  );
/** The number of squares in each of a card's places, which must be the number beside them. */
async function places(page, selector) {
  const rows = await page.$$eval(`${selector} .places .row`, (all) =>
    all.map((row) => ({
      kind: row.dataset.of,
      drawn: Math.round(row.querySelector(".items").getTotalLength()),
      written: Number(row.querySelector(".value").textContent),
    })),
  );
  for (const { drawn, written } of rows) assert.equal(drawn, written);
  return Object.fromEntries(rows.filter((row) => row.drawn > 0).map((r) => [r.kind, r.drawn]));
}

pageTest("after 6 s every item is where arithmetic puts it", "", async (page) => {
  await drag(page, "batch", 7 / 75);
  assert.equal(await text(page, "#batch .time"), "6 s of 75 s");
  for (const [name, expected] of Object.entries({
    naive_per_task: { finished: 100 },
    semaphore_gate: { thread: 88, running: 4, finished: 8 },
    token_pool: { queue: 88, running: 4, finished: 8 },
    fixed_workers: { source: 86, queue: 2, running: 4, finished: 8 },
  })) {
    assert.deepEqual(await places(page, card("batch", name)), expected);
  }
  const gate = card("batch", "semaphore_gate");
  assert.equal(await text(page, `${gate} .curves .value`), "4 | 92 | 88");
  assert.equal(await text(page, `${gate} .growth div div`), "bounded | GROWS | GROWS");
});

pageTest(
  "the overload opens at the top of the pile, and ends as its table does",
  "",
  async (page) => {
    assert.equal(
      await text(page, '#overload [data-of="memory"] .value'),
      "204 MB | 204 MB | 204 MB | 6 MB | 8 MB",
    );
    assert.equal((await places(page, card("overload", "fixed_workers"))).upstream, 198);
    await drag(page, "overload", 0.1);
    const early = await places(page, card("overload", "fixed_workers"));
    assert.deepEqual(early, { upstream: 28, queue: 2, running: 4, finished: 32, late: 25 });
    await drag(page, "overload", 1);
    const gate = card("overload", "semaphore_gate");
    const shedding = card("overload", "fixed_workers/shedding");
    assert.deepEqual(await places(page, gate), { finished: 32, late: 568 });
    assert.deepEqual(await places(page, shedding), { finished: 404, refused: 196 });
    assert.equal(await text(page, `${gate} .peak`), "peak 204 MB | peak 152 s");
    assert.equal(await text(page, `${shedding} .peak`), "peak 8 MB | peak 6 s");
  },
);

const uneven = "--items 60 --jitter 0.5 --fail 3,7 --connections 100 --remote-rate none";

pageTest(
  "the sentences and the sweep are the terminal's, with the same flags",
  uneven,
  async (page) => {
    const printed = async (command) =>
      (await run([command, ...words(uneven)])).replace(/[\s█▏]+/g, " ");
    const rows = await page.$$eval("#sweep tbody tr", (all) =>
      all.map((row) => row.innerText.replace(/\s+/g, " ").trim()),
    );
    for (const [command, shown] of Object.entries({
      compare: await texts(page, "#batch dd"),
      overload: await texts(page, "#overload dd"),
      sweep: [...rows, ...(await texts(page, "#sweep p"))],
    })) {
      const all = await printed(command);
      assert.ok(shown.length > 0);
      for (const part of shown) assert.ok(all.includes(part), `"${part}" is not in: ${all}`);
    }
  },
);

pageTest(
  "the slider measures time, and failed items are drawn and explained",
  uneven,
  async (page) => {
    await drag(page, "batch", 1 / 3);
    const [now, end] = (await text(page, "#batch .time")).split(" of ").map(parseFloat);
    assert.ok(now <= end / 3 && now > end / 3 - end / 20, `${now} of ${end}`);
    await drag(page, "batch", 1);
    assert.deepEqual(await places(page, card("batch", "token_pool")), { finished: 60, failed: 2 });
    assert.match(await text(page, "#batch .legend"), /failed download/);
  },
);

pageTest("play, pause, step and the slider work by keyboard", "", async (page) => {
  // The test takes the place of the browser's timer.
  await page.evaluate(() => {
    window.setInterval = (callback) => ((window.tick = callback), 1);
    window.clearInterval = () => (window.tick = () => {});
  });
  const timeAfter = async (keys, ticks = 0) => {
    for (const key of words(keys)) await page.keyboard.press(key);
    await page.evaluate((ticks) => Array.from({ length: ticks }, () => window.tick()), ticks);
    return text(page, "#batch .time");
  };
  await page.focus("#batch .play");
  assert.equal(await timeAfter("Enter", 10), "6 s of 75 s");
  assert.equal(await timeAfter("Enter", 50), "6 s of 75 s");
  assert.equal(await timeAfter("Tab Enter"), "3 s of 75 s");
  assert.equal(await timeAfter("Tab Enter Enter"), "9 s of 75 s");
  assert.equal(await timeAfter("Tab ArrowRight"), "12 s of 75 s");
  await page.focus("#batch .play");
  assert.equal(await timeAfter("Enter", 120), "75 s of 75 s");
  assert.equal(await text(page, "#batch .play"), "Play");
});

pageTest("every verdict and sentence is on the first screen", "", async (page) => {
  assert.equal(await text(page, "#batch dt .verdict"), "✗ fails | ✗ fails | ✗ fails | ✓ passes");
  assert.ok((await box(page, "#batch .remarks")).bottom < 768);
  await page.setViewport({ width: 390, height: 844 });
  assert.ok((await box(page, "#batch .remarks")).bottom < 844);
});

const stopped = "token_pool/ticker naive_per_task fixed_workers --latency 60s --max-threads 30";

pageTest("a run that was stopped ends there, with a mark", stopped, async (page) => {
  const ticker = card("batch", "token_pool/ticker");
  assert.equal(await text(page, `${ticker} .trouble`), "It ends at 29 s: out of threads.");
  await drag(page, "batch", 1);
  assert.equal(await text(page, `${ticker} .curves .value`), "– | – | –");
  const [curve, area, stop] = await page.$$eval(
    `${ticker} [data-of="live"] :is(svg, .area, .stop)`,
    (all) => all.map((e) => e.viewBox?.baseVal.width ?? e.getBBox().x + e.getBBox().width),
  );
  assert.deepEqual([area, stop], Array(2).fill(Math.round((curve * 29) / 1500)));
  assert.match(
    await text(page, card("batch", "naive_per_task")),
    /nothing to replay.*--max-threads/,
  );
});

pageTest(
  "a pitfall hangs beside fixed workers that meet the same failures",
  "--all",
  async (page) => {
    const section = "when-the-first-16-downloads-fail";
    await page.click(`${card("batch", "pitfall/worker_exits")} .about a`);
    await page.waitForSelector(`#${section}:target`);
    await drag(page, section, 1);
    const pitfall = card(section, "pitfall/worker_exits");
    assert.equal(await text(page, `${pitfall} .trouble`), "It hangs at 3 s.");
    assert.match(await text(page, `${pitfall} .waits`), /4 workers: gone/);
    assert.deepEqual(await places(page, card(section, "fixed_workers")), {
      finished: 64,
      failed: 16,
    });
  },
);

pageTest("the code is each real file, with its deciding line marked", "--all", async (page) => {
  const read = (file) => readFileSync(join(import.meta.dirname, "..", file), "utf8");
  assert.deepEqual(await texts(page, "#code pre"), (await texts(page, "#code h3")).map(read));
  const marks = await texts(page, "#code mark");
  const expected = ["threads.spawn(", "gate.acquire()", "limit, unbounded)", "jobs.send(job)"];
  expected.push("try_acquire", ...Array(4).fill("MISTAKE"));
  assert.deepEqual(
    marks.map((line, i) => (line.includes(expected[i]) ? expected[i] : line)),
    expected,
  );
});

pageTest(
  "every link leads somewhere, and one to the code still does after a reload",
  "--all",
  async (page) => {
    const broken = await page.$$eval("a", (all) =>
      all.map((a) => a.hash).filter((hash) => !document.getElementById(hash.slice(1))),
    );
    assert.deepEqual(broken, []);
    await page.click(`${card("batch", "token_pool/ticker")} .name`);
    await page.reload();
    await page.waitForFunction(() => {
      const { top, height } =
        document.querySelector(":target + pre")?.getBoundingClientRect() ?? {};
      return top > 0 && top < 100 && height > 100;
    });
  },
);

pageTest(
  "on a phone, focus stays clear of the controls and the slider keeps its size",
  "",
  async (page) => {
    await page.setViewport({ width: 390, height: 844 });
    const link = `${card("batch", "token_pool")} .name`;
    await page.$eval(link, (a) => window.scrollBy(0, a.getBoundingClientRect().top - 10));
    await page.$eval(`${card("batch", "fixed_workers")} .name`, (a) =>
      a.focus({ preventScroll: true }),
    );
    await page.keyboard.down("Shift");
    await page.keyboard.press("Tab");
    await page.keyboard.up("Shift");
    assert.equal(await text(page, ":focus"), "token_pool");
    assert.ok((await box(page, link)).top >= (await box(page, "#batch .controls")).bottom);

    const before = await box(page, "#overload input");
    await drag(page, "overload", 0);
    assert.deepEqual(await box(page, "#overload input"), before);
  },
);

for (const flags of ["", "--all", stopped, "--items 0"]) {
  pageTest(`no box overflows with ${flags || "no flags"}`, flags, async (page) => {
    for (const width of [390, 1366, 1440]) {
      await page.setViewport({ width, height: 768 });
      const overflowing = await page.evaluate(() =>
        [...document.querySelectorAll("html, body *:not(svg, svg *)")]
          .filter((e) => e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1)
          .map((e) => e.cloneNode().outerHTML),
      );
      assert.deepEqual(overflowing, [], `at ${width} px`);
    }
  });
}

test("a row that needs Linux has no verdict, and says so", async () => {
  const page = pages.chromium;
  await page.goto(
    await makeReport(["fixed_workers/streaming", "--items", "8"], { BACKPRESSURE_PROBE: "blocks" }),
  );
  assert.equal(await text(page, "#batch h3 .verdict"), "? no verdict: needs Linux");
  assert.deepEqual(await texts(page, ".growth, .curve, .bad"), []);
});

test("it follows a preference for dark colours", async () => {
  const page = pages.chromium;
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await page.goto(await reports.get(""));
  const colour = await page.$eval("body", (body) => window.getComputedStyle(body).backgroundColor);
  assert.ok(colour.match(/\d+/g).every((channel) => channel < 64));
});
