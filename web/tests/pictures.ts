// Readings of the picture panes.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import type { Bench } from "./support.ts";

export const scroller = (bench: Bench, pane: string) => bench.pane(pane).locator(".picture-scroller");
export const drawn = (bench: Bench, pane: string, hasText: string | RegExp) => bench.pane(pane).locator("text", { hasText });
export const spoken = (bench: Bench, pane: string) => bench.pane(pane).locator(".picture-spoken").innerText();

export async function middle(locator: Locator): Promise<[number, number]> {
  const box = await locator.first().boundingBox();
  assert.ok(box);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

export async function isInView(bench: Bench, pane: string, locator: Locator): Promise<boolean> {
  const [[, y], view] = [await middle(locator), await scroller(bench, pane).first().boundingBox()];
  return view !== null && view.y < y && y < view.y + view.height;
}
