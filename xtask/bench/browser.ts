// What the page benchmarks need. Times are taken inside the page, so the driver's own delays do not count.

import { type Browser, type Page, chromium } from "playwright-core";
import { serve } from "../../web/tests/support.ts";

export type Upload = string | { name: string; mimeType: string; buffer: Buffer };

declare global {
  /** Resolves, with the time since the next `event`, once the page has painted what came of it. */
  function timeNext(event: string): Promise<number>;
  var timing: Promise<number>;
  /** The time from that event until the page had the finished run. */
  var untilFinished: number;
}

// A string, because the loader adds calls to its own helpers to any named function that it compiles.
export const TIMER = `
  globalThis.timeNext = (event) => new Promise((resolve, reject) => {
    addEventListener(event, () => {
      const began = performance.now();
      const watcher = new MutationObserver((changes) => {
        if (changes.some((change) => change.attributeName === "data-items")) untilFinished = performance.now() - began;
        const { state } = document.querySelector("[data-state][data-step]").dataset;
        if (state === "busy") return;
        watcher.disconnect();
        if (state === "ready") resolve(performance.now() - began);
        else reject(new Error("the page shows an error"));
      });
      watcher.observe(document.body, { subtree: true, attributeFilter: ["data-state", "data-step", "data-items"] });
    }, { capture: true, once: true });
  });`;

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "" });
}

/** Gives `measure` a browser and the address of the built site, and prints one figure a word. */
export async function printFigures(measure: (browser: Browser, url: string) => Promise<number[]>): Promise<void> {
  const [site, browser] = [await serve(), await launch()];
  try {
    process.stdout.write((await measure(browser, site.url)).join(" "));
  } finally {
    await browser.close();
    site.close();
  }
}

/** A tab with nothing cached or saved. */
export function newTab(browser: Browser): Promise<Page> {
  return browser.newPage({ viewport: { width: 1600, height: 1000 } });
}

export async function openWorkbench(browser: Browser, url: string): Promise<Page> {
  const page = await newTab(browser);
  await page.addInitScript(TIMER);
  await page.goto(url);
  await page.waitForSelector('[data-state="ready"]', { timeout: 120_000 });
  return page;
}

/** The time from the `event` that `act` causes until the page is ready again. */
export async function timed(page: Page, event: string, act: () => Promise<unknown>): Promise<number> {
  await page.evaluate((event) => void (globalThis.timing = timeNext(event)), event);
  await act();
  return page.evaluate(() => globalThis.timing);
}

export function timedUpload(page: Page, file: Upload): Promise<number> {
  return timed(page, "change", () => page.locator('input[type="file"]').first().setInputFiles(file));
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? 0;
}
