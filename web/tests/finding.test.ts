// The one search, following a selection, and the keyboard.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { FAR_BRANCH, chain, mir, yaml } from "./inputs.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests();

const selected = (bench: Bench) => bench.pane("step").locator(".selection code").first().innerText();

/** Whether it lies within the window and every box that scrolls it. */
function isInView(element: Locator): Promise<boolean> {
  return element.evaluate(
    (element) =>
      new Promise<boolean>((tell) => new IntersectionObserver(([seen]) => tell(seen!.isIntersecting)).observe(element)),
  );
}

test("one search finds a register, an instruction, a block, a step and a function", async ({ bench }) => {
  await bench.command("%7");
  assert.equal(await selected(bench), "%7");
  await bench.command("global_store");
  assert.match(await selected(bench), /^GLOBAL_STORE_DWORDX2 %1, %5/);
  await bench.command("bb.2");
  assert.equal(await selected(bench), "%bb.2");
  await bench.command("refused $sgpr4");
  assert.equal(await bench.number("step"), 5);
  await bench.open(mir(chain(1)) + yaml(chain(2), "gemm"));
  await bench.command("gemm");
  assert.equal(await bench.number("steps"), 2);
  await bench.press("Control+k");
  await bench.page.keyboard.type("no such thing");
  await bench.page.getByText("Nothing has all of these words.").waitFor();
});

test("the search keeps its text and the keyboard while nothing is found", async ({ bench }) => {
  const field = bench.page.getByRole("combobox", { name: "Search" });
  const nothing = bench.page.getByText("Nothing has all of these words.");
  await bench.press("Control+k", ..."spillzz");
  assert.deepEqual([await field.inputValue(), await nothing.isVisible()], ["spillzz", true]);
  await bench.press(...Array(6).fill("Backspace"));
  assert.deepEqual([await field.inputValue(), await nothing.isVisible()], ["s", false]);
});

test("a pane's exact name comes first in the search", async ({ bench }) => {
  for (const name of ["Graph", "All steps", "step", "Source"]) {
    await bench.press("Control+k");
    await bench.page.keyboard.type(name);
    await bench.settled();
    assert.match(await bench.page.locator("#command-0").innerText(), new RegExp(`^Show pane: ${name}$`, "i"));
    await bench.press("Escape");
  }
});

test("a step is listed and found by the registers that earlier joins gave it", async ({ bench }) => {
  await bench.open(mir("bb.0:\n%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n%1:vgpr_32 = COPY %0\n%2:vgpr_32 = COPY %0\nS_ENDPGM 0, implicit %1, implicit %2"));
  const rows = await (await bench.show("log")).locator(".step-row code").allTextContents();
  assert.deepEqual(rows, ["%1:vgpr_32 = COPY %0", "%2, %1 · %2:vgpr_32 = COPY %0"]);
  await bench.command("joined %1 %2");
  assert.equal(await bench.number("step"), 2);
});

test("the palette lists every command, and scrolls", async ({ bench }) => {
  await bench.press("Control+k");
  const options = bench.page.locator("dialog").getByRole("option");
  assert.ok((await options.count()) > 40);
  assert.equal(await isInView(options.nth(30)), false);
  for (let row = 0; row < 30; row++) await bench.page.keyboard.press("ArrowDown");
  await bench.settled();
  assert.equal(await options.nth(30).getAttribute("aria-selected"), "true");
  assert.ok(await isInView(options.nth(30)));
  await options.nth(30).hover();
  await bench.page.mouse.wheel(0, 9000);
  await bench.page.waitForFunction(() => {
    const { scrollTop, clientHeight, scrollHeight } = document.querySelector("#commands")!;
    return scrollTop + clientHeight >= scrollHeight - 1;
  });
});

test("n and All steps follow a register through its joins", async ({ bench, fresh }) => {
  await bench.command("%5");
  const visited = [];
  for (let press = 0; press < 6; press++) {
    await bench.press("n");
    visited.push(await bench.number("step"));
  }
  assert.deepEqual(visited, [1, 2, 3, 4, 9, 9]);
  await bench.press("t");
  const listed = async (bench: Bench) => (await bench.show("log")).locator(".step-row .number").allTextContents();
  assert.deepEqual(await listed(bench), ["1", "2", "3", "4", "9"]);
  assert.deepEqual(await listed(await fresh(await bench.link())), ["1", "2", "3", "4", "9"]);
  await bench.click("Only touching %5 ×");
  assert.equal((await listed(bench)).length, 9);
});

test("quick presses all count while unchanged steps are skipped", async ({ bench }) => {
  await bench.open(mir(chain(30)));
  await bench.press("c");
  await bench.page.evaluate(() => {
    for (let press = 0; press < 12; press++) document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  });
  await bench.settled();
  assert.equal(await bench.number("step"), 12);
});

test("the slider gives the arrows back after a drag, and on Esc", async ({ bench }) => {
  await bench.open(FAR_BRANCH);
  const slider = bench.page.getByRole("slider", { name: "Branch bits" });
  await slider.click({ position: { x: 8, y: 5 } });
  await bench.settled();
  const bits = Number(await slider.inputValue());
  await bench.press("ArrowRight");
  assert.deepEqual([await bench.number("step"), Number(await slider.inputValue())], [1, bits]);
  await bench.press("Home");
  await slider.focus();
  await bench.press("ArrowRight");
  assert.deepEqual([await bench.number("step"), Number(await slider.inputValue())], [0, bits + 1]);
  await bench.press("Escape", "ArrowRight");
  assert.equal(await bench.number("step"), 1);
});

test("v puts the keyboard in the largest picture", async ({ bench }) => {
  await bench.press("ArrowRight", "v");
  assert.equal(await bench.pane("lanes").locator(".picture-scroller:focus").count(), 1);
  await bench.press("ArrowDown");
  assert.equal(await selected(bench), "%bb.0");
});

test("Esc closes the legend, and leaves the selection", async ({ bench }) => {
  await bench.command("%5");
  await bench.click("Legend", bench.pane("lanes"));
  assert.ok(await bench.pane("lanes").locator(".picture-key").isVisible());
  await bench.press("Escape");
  assert.equal(await bench.pane("lanes").locator(".picture-key").isVisible(), false);
  assert.equal(await selected(bench), "%5");
});

test("the step field shows the step, whatever was typed", async ({ bench }) => {
  const field = bench.page.getByRole("textbox", { name: "Step number" });
  for (const [typed, shown] of [["abc", "0"], ["3", "3"], ["99", "9"], ["98", "9"]] as const) {
    await field.fill(typed);
    await bench.press("Enter");
    assert.equal(await field.inputValue(), shown);
  }
});

test("choosing a function scrolls the source to it", async ({ bench }) => {
  await bench.open(mir(chain(200)) + yaml(chain(200), "second"));
  await bench.show("source");
  for (const name of ["second", "f"]) {
    await bench.page.getByRole("combobox", { name: "Function" }).selectOption(name);
    await bench.settled();
    const line = bench.pane("source").locator(".cm-line", { hasText: new RegExp(`^name: ${name}$`) });
    await line.waitFor();
    assert.ok(await isInView(line), name);
  }
});

test("the count of repairs scrolls to them", async ({ bench }) => {
  await bench.page.setViewportSize({ width: 1366, height: 500 });
  await bench.open("define amdgpu_ps float @f(float %x) {\n  ret float %x\n}\n");
  const repairs = bench.pane("step").getByRole("heading", { name: "Repairs" });
  assert.equal(await isInView(repairs), false);
  await bench.press("End");
  await bench.click(/^\d+ repairs?$/);
  assert.ok(await isInView(repairs));
});
