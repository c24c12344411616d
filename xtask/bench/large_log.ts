// Opens a log as a file in the built site, and prints times and the memory of all of the browser's processes.
// Linux only: CHROMIUM=/usr/bin/chromium npx tsx xtask/bench/large_log.ts FILE

import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { serve } from "../../web/tests/support.ts";
import { TIMER, timed, timedUpload } from "./browser.ts";

const SAMPLE_MS = 250;
/** Time for the checks and for saving. */
const REST_MS = 5000;

/** Pages that several processes share count once. */
function bytesOf(process: number): number {
  try {
    return 1024 * Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${process}/smaps_rollup`, "utf8"))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

const file = process.argv[2] ?? "";
const size = statSync(file).size;
// A profile on disk, as a user has: a private one keeps the saved work in memory.
const [site, profile] = [await serve(), mkdtempSync(join(tmpdir(), "lanescope-"))];
const options = { executablePath: process.env.CHROMIUM ?? "", viewport: { width: 1600, height: 1000 } };
const context = await chromium.launchPersistentContext(profile, options);
try {
  const page = await context.newPage();
  await page.addInitScript(TIMER);
  await page.goto(site.url);
  await page.waitForSelector('[data-state="ready"]');
  await page.waitForTimeout(REST_MS / 2);
  const { processInfo } = await (await context.browser()!.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const memory = () => processInfo.reduce((sum, { id }) => sum + bytesOf(id), 0);
  const before = memory();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, memory())), SAMPLE_MS).unref();
  const opened = await timedUpload(page, file);
  const finished = await page.evaluate(() => globalThis.untilFinished);
  await page.waitForTimeout(REST_MS);
  const list = page.getByRole("combobox", { name: "Function" });
  const switched = await timed(page, "change", () => list.selectOption({ index: 1 }));
  await page.waitForTimeout(REST_MS);
  clearInterval(sampler);
  const added = (bytes: number) => `${Math.round((bytes - before) / 1e6)} MB (${((bytes - before) / size).toFixed(1)} times)`;
  console.log(`A log of ${Math.round(size / 1e6)} MB: first function in ${Math.round(finished)} ms, with its report in ${Math.round(opened)} ms, second in ${Math.round(switched)} ms`);
  console.log(`Added memory: ${added(peak)} at most, ${added(memory())} in the end`);
} finally {
  await context.close();
  site.close();
  rmSync(profile, { recursive: true });
}
