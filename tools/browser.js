// Makes a report with the built program, and starts the browsers that are on PATH.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import puppeteer from "puppeteer-core";

const folder = mkdtempSync(join(tmpdir(), "backpressure-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
let reports = 0;

/** @param {"chromium" | "firefox"} name */
export function launch(name) {
  const lookUp = `command -v ${name}-esr || command -v ${name}`;
  const executablePath = execFileSync("sh", ["-c", lookUp], { encoding: "utf8" }).trim();
  if (name === "firefox") return puppeteer.launch({ browser: name, executablePath });
  // Chromium refuses to start as root with its sandbox on.
  return puppeteer.launch({
    executablePath,
    args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
  });
}

/**
 * Returns what `./run` prints.
 * @param {string[]} words @param {Record<string, string>} variables
 */
export async function run(words, variables = {}) {
  const env = { ...process.env, ...variables };
  return (await promisify(execFile)(join(import.meta.dirname, "../run"), words, { env })).stdout;
}

/**
 * Returns the report's file:// address. The file lasts until this process ends.
 * @param {string[]} flags @param {Record<string, string>} variables
 */
export async function makeReport(flags = [], variables = {}) {
  const file = join(folder, `${++reports}.html`);
  await run(["report", "-o", file, ...flags], variables);
  return pathToFileURL(file).href;
}
