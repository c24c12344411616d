import assert from "node:assert/strict";
import { chain, mir } from "./inputs.ts";
import { drawn, middle } from "./pictures.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests({ viewport: { width: 1366, height: 650 } });

const openPanes = (bench: Bench) => bench.page.locator(".pane").evaluateAll((all) => all.map((pane) => pane.getAttribute("data-view")));

async function resize(bench: Bench, width: number, height: number): Promise<void> {
  await bench.page.setViewportSize({ width, height });
  await bench.page.evaluate(() => new Promise(requestAnimationFrame));
  await bench.settled();
}

async function shareOf(bench: Bench, pane: string): Promise<number> {
  const [own, all] = [(await bench.pane(pane).boundingBox())!, (await bench.page.locator("main").boundingBox())!];
  return (own.width * own.height) / (all.width * all.height);
}

/** The buttons, fields and lists that reach beyond the window or their bar. */
function cutControls(bench: Bench): Promise<string[]> {
  return bench.page.locator(":is(.bar, .tabs, .tools, .toolbar) :is(button, select, input:not(.unseen)):visible").evaluateAll((all) =>
    all.flatMap((control) => {
      const [own, bar] = [control, control.closest(".bar, .tabs, .tools, .toolbar")!].map((it) => it.getBoundingClientRect());
      return own!.left < bar!.left - 1 || own!.right > Math.min(bar!.right, innerWidth) + 1 ? [control.outerHTML] : [];
    }),
  );
}

test("the picture of a large function has most of the room, and each other pane is one click away", async ({ bench }) => {
  await bench.open(mir(chain(300)));
  assert.deepEqual(await openPanes(bench), ["source", "lanes", "step"]);
  await bench.press("ArrowRight");
  assert.deepEqual(await openPanes(bench), ["lanes", "step"]);
  assert.ok((await shareOf(bench, "lanes")) > 0.65);
  assert.equal(await bench.page.getByRole("button", { name: /SVG|PNG/ }).count(), 0);
  await resize(bench, 1920, 1080);
  assert.deepEqual(await openPanes(bench), ["source", "blocks", "lanes", "step", "log"]);
  assert.ok((await shareOf(bench, "lanes")) > 0.5);

  await resize(bench, 1366, 650);
  for (const name of ["blocks", "offsets", "changes", "log", "checks", "options", "source", "lanes"]) {
    await bench.pane(name).click();
    await bench.settled();
    assert.ok((await openPanes(bench)).includes(name), name);
  }
});

test("the user's arrangement outlasts the step, and a link keeps it", async ({ bench, fresh }) => {
  await bench.open(mir(chain(300)));
  await bench.press("ArrowRight");
  await bench.show("source");
  await bench.show("blocks");
  await bench.click("More for Blocks");
  await bench.click("Show Offsets too");
  await bench.press("End");
  assert.deepEqual(await openPanes(bench), ["source", "blocks", "offsets", "step"]);
  assert.deepEqual(await openPanes(await fresh(await bench.link())), await openPanes(bench));
});

test("a link from before the tabs keeps the panes that it opened and sized", async ({ bench }) => {
  const layout = { open: [["offsets", true], ["lanes", true], ["source", false]], heights: [["changes", 900]], widths: [3000, 4400, 2600] };
  await bench.open(JSON.stringify({ lanescope: 1, view: { layout }, input: mir(chain(300)) }));
  await bench.press("ArrowRight");
  assert.deepEqual(await openPanes(bench), ["blocks", "lanes", "offsets", "changes", "step"]);
  assert.ok(Math.abs((await bench.pane("blocks").boundingBox())!.width - 0.3 * 1366) < 3);
});

test("on a phone the picture and its explanation stay together, and no button is cut off", async ({ bench }) => {
  for (const width of [390, 860]) {
    await resize(bench, width, 760);
    await bench.press("Home", "ArrowRight", "ArrowRight");
    await bench.page.mouse.click(...(await middle(bench.pane("lanes").locator("text.struck"))));
    await bench.settled();
    assert.deepEqual(await openPanes(bench), ["lanes", "step"]);
    assert.ok(await bench.page.locator(".main-bar").getByRole("button", { name: /^Search/ }).isVisible());
    assert.ok(await bench.page.locator(".status .tag").isVisible());
    for (const part of [drawn(bench, "lanes", "COPY"), bench.pane("step").locator(".headline")]) {
      const [, y] = await middle(part.last());
      assert.ok(0 < y && y < 760);
    }
    for (const name of ["offsets", "changes", "source", "blocks", "lanes"]) {
      await bench.show(name);
      assert.deepEqual(await cutControls(bench), []);
    }
    await bench.press("Escape");
  }
});

test("a target's name is whole on a small laptop", async ({ bench }) => {
  await resize(bench, 1280, 720);
  const target = bench.page.getByRole("combobox", { name: "Target" });
  const spare = await target.evaluate((list: HTMLSelectElement) => {
    const pen = document.createElement("canvas").getContext("2d")!;
    pen.font = getComputedStyle(list).font;
    return list.clientWidth - pen.measureText(list.value).width;
  });
  assert.ok(spare >= 24, `${spare} pixels are left for the arrow`);
  assert.deepEqual(await cutControls(bench), []);
});
