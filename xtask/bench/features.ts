// Usage: features.ts FILE. Uses each feature that the page offers on FILE, and prints a row of a table for each.

import type { Page } from "playwright-core";
import { serve } from "../../web/tests/support.ts";
import { launch, openWorkbench, timed, timedUpload } from "./browser.ts";

const PATIENCE_MS = 300_000;

const row = (feature: string, ms: number): void => console.log(`| ${feature} | ${Math.round(ms)} |`);

async function press(page: Page, feature: string, key: string): Promise<void> {
  row(feature, await timed(page, "keydown", () => page.keyboard.press(key)));
}

async function search(page: Page, words: string): Promise<number> {
  await timed(page, "keydown", () => page.keyboard.press("Control+k"));
  return timed(page, "input", () => page.keyboard.insertText(words));
}

/** They start once the user has paused. */
async function checks(page: Page): Promise<void> {
  const began = performance.now();
  await page.getByText("Checking…").first().waitFor({ state: "hidden" });
  row("checks", performance.now() - began);
}

async function panes(page: Page): Promise<void> {
  const tabs = await page.locator(".tab[data-view]").evaluateAll((tabs) => tabs.map((tab) => tab.getAttribute("data-view")));
  for (const name of tabs) {
    const tab = page.locator(`.tab[data-view=${name}] button`).first();
    if ((await tab.count()) === 0) continue;
    row(`open the pane \`${name}\``, await timed(page, "click", () => tab.click()));
    await press(page, "and step", "ArrowRight");
  }
}

const [site, browser] = [await serve(), await launch()];
try {
  const page = await openWorkbench(browser, site.url);
  page.setDefaultTimeout(PATIENCE_MS);
  row("open", await timedUpload(page, process.argv[2] ?? ""));
  await checks(page);
  const middle = Math.floor(Number(await page.getAttribute("#app", "data-steps")) / 2);
  await search(page, String(middle));
  await press(page, "go to the middle step", "Enter");
  row("search", await search(page, "%1000"));
  await press(page, "select the first hit", "Enter");
  await press(page, "next step that touches it", "n");
  await press(page, "why?", "w");
  await panes(page);
  await press(page, "share", "s");
  await page.keyboard.press("Escape");
  await press(page, "export", "e");
  for (const product of ["Test", "Code"]) {
    row(`show the ${product}`, await timed(page, "click", () => page.getByRole("button", { name: `Show: ${product}` }).click()));
  }
  await page.keyboard.press("Escape");
  await search(page, "Compare with a second run");
  await press(page, "compare with a second run", "Enter");
  await press(page, "and step", "ArrowLeft");
} finally {
  await browser.close();
  site.close();
}
