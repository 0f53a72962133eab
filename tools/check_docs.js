// Usage: node tools/check_docs.js [--write]
// Checks every Markdown file against a scratch copy of the checkout. A fence says what it claims:
//
//   ```cpp FILE     These lines are in FILE.
//   ```diff FILE    This edit applies to FILE. It lasts until the end of the next console block.
//   ```console      Each `$ command` prints what follows it. A line `…` stands for any lines.
//
// Relative links must resolve, and a `Suite.TestName` must exist. --write replaces wrong output.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));
const files = execFileSync("git", ["ls-files", "-coz", "--exclude-standard"], { encoding: "utf8" })
  .split("\0")
  .filter(existsSync);
const write = process.argv.includes("--write");
const scratch = mkdtempSync(join(tmpdir(), "backpressure-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
for (const file of files) cpSync(file, join(scratch, file));

/** @param {string} file */
const read = (file) => readFileSync(file, "utf8");
/** @param {string} text */
const unindented = (text) => text.replace(/^ +/gm, "");
const tests = files
  .filter((file) => file.endsWith("_test.cpp"))
  .map(read)
  .join("");
/** @type {Set<string>} */
const edited = new Set();

/** @param {string} page @param {string} problem */
function fail(page, problem) {
  console.error(`${page}: ${problem}`);
  process.exitCode = 1;
}

/** @param {string} page @param {string} file @param {string} diff */
function applyEdit(page, file, diff) {
  const before = diff.replace(/^\+.*\n/gm, "").replace(/^./gm, "");
  const after = diff.replace(/^-.*\n/gm, "").replace(/^./gm, "");
  const parts = read(join(scratch, file)).split(before);
  if (parts.length !== 2) return fail(page, `this edit does not apply to ${file}:\n${diff}`);
  writeFileSync(join(scratch, file), parts.join(after));
  edited.add(file);
}

/** Returns the block as it should be. @param {string} page @param {string} block */
function runCommands(page, block) {
  execFileSync("./run", ["--version"], { cwd: scratch, stdio: "pipe" }); // Builds, out of sight.
  const checked = block.replace(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm, (whole, command, shown) => {
    const { stdout } = spawnSync("bash", ["-c", `exec 2>&1; ${command}`], {
      cwd: scratch,
      encoding: "utf8",
    });
    const pattern = shown.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/^…\n/gm, "(?:.*\n)*");
    if (new RegExp(`^${pattern}$`).test(stdout)) return whole;
    if (!write) fail(page, `\`${command}\` prints:\n${stdout}`);
    return `$ ${command}\n${stdout}`;
  });
  for (const file of edited) writeFileSync(join(scratch, file), read(file));
  edited.clear();
  return checked;
}

/** As GitHub makes them. @param {string} file */
function anchors(file) {
  const headings = [...read(file).matchAll(/^#+ (.*)/gm)].map((match) => match[1].toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-"));
}

/** @param {string} page @param {string} prose */
function checkReferences(page, prose) {
  const text = prose.replace(/`[^`\n]*`/g, "code"); // A C++ lambda looks like a link.
  for (const [link, path, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
    const target = path === "" ? page : join(dirname(page), path);
    if (!existsSync(target) || (anchor && !anchors(target).includes(anchor)))
      fail(page, `broken link ${link}`);
  }
  for (const [name, suite, test] of prose.matchAll(/`([A-Z]\w+)\.([A-Z]\w+)`/g)) {
    if (!new RegExp(`\\(${suite},\\s+${test}\\)`).test(tests)) fail(page, `no test ${name}`);
  }
}

const fence = /^```(\w+) ?(.*)\n([^]*?)^```$/gm;
for (const page of files.filter((file) => file.endsWith(".md"))) {
  checkReferences(page, read(page).replace(fence, ""));
  const checked = read(page).replace(fence, (whole, kind, file, body) => {
    if (kind === "console") return "```console\n" + runCommands(page, body) + "```";
    if (kind === "diff") applyEdit(page, file, body);
    else if (file && !unindented(read(file)).includes(unindented(body)))
      fail(page, `not in ${file}:\n${body}`);
    return whole;
  });
  if (write) writeFileSync(page, checked);
}
