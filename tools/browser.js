// Makes a report with the built program, and opens it in the Chromium that is on PATH.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  return chromium.launch({ executablePath });
}

/** @param {import("playwright-core").Page} page @param {string[]} flags For `./run report`. */
export async function openReport(page, flags = []) {
  const directory = mkdtempSync(join(tmpdir(), "backpressure-"));
  try {
    const file = join(directory, "report.html");
    execFileSync(join(import.meta.dirname, "../run"), ["report", "-o", file, ...flags], {
      stdio: "pipe",
    });
    await page.goto(pathToFileURL(file).href);
  } finally {
    rmSync(directory, { recursive: true });
  }
}
