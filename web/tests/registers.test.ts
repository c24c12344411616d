import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chain, mir } from "./inputs.ts";
import { drawn, isInView, middle, scroller, spoken } from "./pictures.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests({ viewport: { width: 1366, height: 650 } });

const CROWDED = readFileSync("core/tests/it/pictures/crowded.mir", "utf8");
const isOpen = async (bench: Bench, pane: string) => (await scroller(bench, pane).count()) === 1;

async function goToFirst(bench: Bench, words: RegExp): Promise<void> {
  await bench.press("Home");
  while (!words.test(await spoken(bench, "registers"))) {
    assert.ok((await bench.number("step")) < (await bench.number("steps")), `no step matches ${words}`);
    await bench.press("ArrowRight");
  }
}

/** Clicks a register's name in the code of the register file. */
async function selectIn(bench: Bench, line: string, reg: string): Promise<void> {
  await bench.page.mouse.click(...(await middle(drawn(bench, "registers", line).locator("tspan", { hasText: reg }))));
  await bench.settled();
}

test("an allocation opens on the register file, unless the user chose the lanes", async ({ bench, fresh }) => {
  assert.equal(await bench.pane("registers").count(), 0);
  await bench.open(CROWDED);
  assert.deepEqual([await isOpen(bench, "registers"), await isOpen(bench, "lanes")], [true, false]);
  await bench.show("lanes");
  await bench.press("ArrowRight");
  const other = await fresh(await bench.link());
  assert.deepEqual([await isOpen(other, "registers"), await isOpen(other, "lanes")], [false, true]);
});

test("an eviction, a region split and a spill are drawn, and export", async ({ bench }) => {
  await bench.open(CROWDED);
  await goToFirst(bench, /%3 → \$ecx, and evicts %0/);
  await bench.page.mouse.move(...(await middle(drawn(bench, "registers", "✓"))));
  assert.match(await bench.pane("registers").locator(".picture-tip").innerText(), /\$ecx\n.*held by %0.*chosen/);

  await bench.click("1:1", bench.pane("blocks"));
  await goToFirst(bench, /%0 is split/);
  assert.ok((await drawn(bench, "blocks", "■ $ecx").count()) > 0 && (await drawn(bench, "blocks", "□ stack").count()) > 0);

  await goToFirst(bench, /→ %stack\.0/);
  await bench.page.mouse.click(...(await middle(drawn(bench, "registers", /^st$/))));
  await bench.settled();
  assert.match(await spoken(bench, "blocks"), /Selected: bb\.2/);

  const save = (format: "SVG" | "PNG") => bench.save("registers", format);
  const svg = (await save("SVG")).content.toString();
  assert.match(svg, /<text [^>]*fill="rgb[^>]*>%stack\.0</);
  assert.equal((await save("PNG")).content.readUInt32BE(16), 2 * Number(/width="(\d+)"/.exec(svg)?.[1]));
});

test("a long register file scrolls under its rulers, and follows the step", async ({ bench }) => {
  await bench.open(mir(chain(1000), { flags: "-run-pass=greedy,virtregrewriter" }));
  await bench.press("End");
  assert.ok(await isInView(bench, "registers", drawn(bench, "registers", "COPY %1999")));
  const ruler = await middle(drawn(bench, "registers", /^\$vgpr0$/));
  await scroller(bench, "registers").evaluate((element) => element.scrollTo(0, 30_000));
  await drawn(bench, "registers", /^%1001$/).first().waitFor();
  await bench.settled();
  assert.deepEqual(await middle(drawn(bench, "registers", /^\$vgpr0$/)), ruler);
  assert.ok((await bench.pane("registers").locator("svg *").count()) < 2000);
});

test("Split here cuts at the clicked row, on a part too, and can be undone", async ({ bench }) => {
  await bench.open(CROWDED);
  const steps = await bench.number("steps");
  await goToFirst(bench, /%0 is split/);
  await selectIn(bench, "XOR32rr", "%5");
  await bench.click("Split %5 here");
  assert.equal(await bench.number("step"), 1);
  assert.equal(await bench.pane("step").locator(".selection").count(), 0);
  assert.match(await spoken(bench, "registers"), /%0 is split/);
  const lines = await bench.pane("registers").locator("text.code").allTextContents();
  assert.match(lines[lines.findIndex((line) => line.includes("XOR32rr")) - 1] ?? "", /^%\d+(:gr32)? = COPY %\d/);

  await bench.press("Home");
  await bench.click(/^Undo the split %0@\d+$/);
  assert.equal(await bench.number("steps"), steps);
  assert.equal(await bench.page.getByRole("button", { name: /^Undo the split/ }).count(), 0);
});

test("a virtual register can be selected and split after the rewriter has renamed it", async ({ bench }) => {
  await bench.open(CROWDED);
  await bench.press("End");
  await selectIn(bench, "SUB32rm", "%1");
  assert.match(await bench.pane("step").locator(".selection .name").innerText(), /^%1 · .*\$eax = SUB32rm/);
  await bench.click("Split %1 here");
  await bench.click("Options");
  assert.match(await bench.page.getByRole("textbox", { name: "Flags" }).inputValue(), /-split=crowded:%1@256/);
  await bench.click("Options");
  assert.equal(await bench.page.getByRole("textbox", { name: "Flags" }).count(), 0);
});

test("Why goes to the step on its label, and the list of steps names registers", async ({ bench }) => {
  await bench.open(CROWDED);
  await goToFirst(bench, /→ %stack\.0/);
  await bench.page.mouse.click(...(await middle(drawn(bench, "registers", /^st$/))));
  await bench.settled();
  for (let hop = 0; hop < 2; hop++) {
    const [, step] = /Why\? Step (\d+)/.exec(await bench.text("step")) ?? [];
    await bench.press("w");
    assert.equal(await bench.number("step"), Number(step));
  }
  assert.match(await bench.text("log"), /%\d+ → \$e/);
});
