// Usage: opening.ts FILE RUNS. Prints the instructions in FILE; the times from choosing it in a new tab until the
// result is painted, and until the run had finished; and the first of those for another text in the same tab.

import { readFileSync } from "node:fs";
import { openWorkbench, percentile, printFigures, timedUpload } from "./browser.ts";

const [file = "", runs = "1"] = process.argv.slice(2);
/** Nobody chooses a file in the very moment that the page appears, while the browser still compiles it. */
const REST_MS = 700;

await printFigures(async (browser, url) => {
  const [finished, painted]: [number[], number[]] = [[], []];
  for (;;) {
    const page = await openWorkbench(browser, url);
    await page.waitForTimeout(REST_MS);
    painted.push(await timedUpload(page, file));
    finished.push(await page.evaluate(() => untilFinished));
    if (painted.length >= Number(runs)) {
      // With a blank line more, since the worker does not read the same text twice.
      const buffer = Buffer.from(`${readFileSync(file, "utf8")}\n`);
      const again = await timedUpload(page, { name: "again.mir", mimeType: "text/plain", buffer });
      return [Number(await page.getAttribute("#app", "data-items")), percentile(painted, 0.5), percentile(finished, 0.5), again];
    }
    await page.close();
  }
});
