// Usage: node tools/picture.js docs/four-strategies.png
// The README's picture: the default report at its first moment.
import { launch, openReport } from "./browser.js";

const browser = await launch();
const page = await browser.newPage({
  viewport: { width: 1360, height: 900 },
  deviceScaleFactor: 1.5,
});
await openReport(page);
await page.addStyleTag({ content: "#controls { position: static } .detail { display: none }" });
await page.locator("#cards").screenshot({ path: process.argv[2] });
await browser.close();
