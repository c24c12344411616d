// Usage: workbench.ts URL FILE RUNS. Prints the figures of one row of `cargo xtask bench page`.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { launch, openWorkbench, percentile, timed, timedUpload } from "./browser.ts";

const [url = "", file = "", runs = "1"] = process.argv.slice(2);

async function position(page: Page): Promise<{ step: number; steps: number }> {
  const root = page.locator("[data-state][data-step]");
  return { step: Number(await root.getAttribute("data-step")), steps: Number(await root.getAttribute("data-steps")) };
}

async function presses(page: Page, key: string, count: number): Promise<number[]> {
  const times: number[] = [];
  for (let done = 0; done < count; done++) times.push(await timed(page, "keydown", () => page.keyboard.press(key)));
  return times;
}

/** Jumps back and forth over the whole run with the scrubber, and ends in its middle. */
async function seeks(page: Page): Promise<number[]> {
  const times: number[] = [];
  const { steps } = await position(page);
  for (const twentieths of [20, 6, 13, 2, 19, 5, 16, 10]) {
    const to = Math.floor((steps * twentieths) / 20);
    if (to === (await position(page)).step) continue;
    times.push(await timed(page, "input", () => page.getByRole("slider", { name: /step/i }).fill(String(to))));
  }
  await page.evaluate(() => (document.activeElement as HTMLElement | null)?.blur());
  return times;
}

/** Frames a second and the longest task, while the pointer scrolls, hovers over and pans each picture. */
async function scrolling(page: Page): Promise<[number, number]> {
  await page.evaluate(`{
    const seen = (globalThis.seen = { frames: 0, longest: 0, began: performance.now() });
    requestAnimationFrame(function count() { seen.frames++; requestAnimationFrame(count); });
    new PerformanceObserver((tasks) => {
      for (const task of tasks.getEntries()) seen.longest = Math.max(seen.longest, task.duration);
    }).observe({ type: "longtask" });
  }`);
  const pictures = ["lanes", "registers", "blocks", "offsets"].map((view) => `.pane[data-view="${view}"]`);
  for (const pane of await page.locator(pictures.join(", ")).all()) {
    const box = await pane.boundingBox();
    for (let turn = 0; box !== null && turn < 60; turn++) {
      await page.mouse.move(box.x + box.width / 3 + turn, box.y + box.height / 2);
      await page.mouse.wheel(0, 200);
    }
    if (box === null || box.height < 200) continue;
    await page.mouse.down();
    await page.mouse.move(box.x + box.width / 3, box.y - 300, { steps: 30 });
    await page.mouse.up();
  }
  return page.evaluate("[(1000 * seen.frames) / (performance.now() - seen.began), seen.longest]");
}

/** With a blank line more, since the worker does not read the same text twice. */
async function openAgain(page: Page): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "lanescope-"));
  try {
    writeFileSync(join(folder, "again.mir"), `${readFileSync(file, "utf8")}\n`);
    return await timedUpload(page, join(folder, "again.mir"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const browser = await launch();
try {
  const [finished, loads]: [number[], number[]] = [[], []];
  let page: Page | undefined;
  do {
    await page?.close();
    page = await openWorkbench(browser, url);
    loads.push(await timedUpload(page, file));
    finished.push(await page.evaluate(() => untilFinished));
  } while (loads.length < Number(runs));

  const seek = percentile(await seeks(page), 1);
  const { step, steps } = await position(page);
  const count = Math.min(100, steps - step);
  const forwards = percentile(await presses(page, "ArrowRight", count), 0.95);
  const back = percentile(await presses(page, "ArrowLeft", count), 0.95);
  const frames = await scrolling(page);
  const again = await openAgain(page);
  const opening = [percentile(finished, 0.5), percentile(loads, 0.5), again];
  process.stdout.write([...opening, forwards, back, seek, ...frames].join(" "));
} finally {
  await browser.close();
}
