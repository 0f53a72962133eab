// Usage: node tools/picture.js
// Makes the README's two pictures from the default report. It needs Chromium and pngquant.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { launch, makeReport } from "./browser.js";

const browser = await launch("chromium");
const page = await browser.newPage();
await page.goto(await makeReport());
// A README is about 900 px wide. The cards get little more, so that their text stays legible there.
await page.addStyleTag({
  content: `.controls { position: static }
            .cards { grid-template-columns: none; grid-auto-flow: column; grid-auto-columns: 1fr }
            .card { padding: 0.6rem 0.5rem }
            #overload .card h3 { font-size: 0.85rem }
            a { text-decoration: none }`,
});
for (const { section, width, file } of [
  { section: "#batch", width: 1080, file: "four-strategies.png" },
  { section: "#overload", width: 1180, file: "overload.png" },
]) {
  await page.setViewport({ width, height: 900, deviceScaleFactor: 1.5 });
  const input = await (await page.$(`${section} .cards`))?.screenshot();
  const output = join(import.meta.dirname, "../docs", file);
  execFileSync("pngquant", ["--nofs", "--strip", "--force", "--output", output, "64", "-"], {
    input,
  });
}
await browser.close();
