// Usage: stepping.ts FILE PRESSES. Prints the times of steps and seeks in the middle of a run, and of scrolling.

import type { Page } from "playwright-core";
import { openWorkbench, percentile, printFigures, timed, timedUpload } from "./browser.ts";

const [file = "", most = "100"] = process.argv.slice(2);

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

await printFigures(async (browser, url) => {
  const page = await openWorkbench(browser, url);
  const opened = await timedUpload(page, file);
  const instructions = Number(await page.getAttribute("#app", "data-items"));
  const seek = await seeks(page);
  const { step, steps } = await position(page);
  const count = Math.min(Number(most), steps - step);
  const moves = [await presses(page, "ArrowRight", count), await presses(page, "ArrowLeft", count)];
  const usualAndSlow = moves.flatMap((times) => [percentile(times, 0.5), percentile(times, 0.95)]);
  return [instructions, opened, ...usualAndSlow, percentile(seek, 0.5), percentile(seek, 1), ...(await scrolling(page))];
});
