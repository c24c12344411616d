import assert from "node:assert/strict";
import { DIVERGENT_IR, FAR_BRANCH, chain, mir } from "./inputs.ts";
import { drawn, isInView, middle, scroller, spoken } from "./pictures.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests();

const LOOP = mir(`bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  %0.sub1:vreg_64 = V_MOV_B32_e32 2, implicit $exec
  bb.1:
  %1:vreg_64 = COPY %0
  %0.sub0:vreg_64 = V_ADD_U32_e32 3, %1.sub0, implicit $exec
  bb.2:
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
  bb.3:
  S_ENDPGM 0, implicit %0`);

test("a mark explains itself, and a click selects in every pane", async ({ bench }) => {
  await bench.open(LOOP);
  await bench.page.mouse.move(...(await middle(bench.pane("lanes").locator("text.value"))));
  assert.match(await bench.pane("lanes").locator(".picture-tip").innerText(), /%0 vreg_64\nValue \d@16r is defined here/);

  await bench.page.mouse.click(...(await middle(drawn(bench, "lanes", "S_ENDPGM"))));
  await bench.settled();
  assert.match(await spoken(bench, "blocks"), /Selected: bb\.3/);
  assert.ok(await isInView(bench, "blocks", drawn(bench, "blocks", "S_ENDPGM")));
});

test("the lanes work by keyboard, and a link keeps pins and filter", async ({ bench, fresh }) => {
  await bench.open(LOOP);
  await scroller(bench, "lanes").focus();
  await bench.press("ArrowDown", "ArrowDown", ".", ".");
  assert.match(await spoken(bench, "lanes"), /V_MOV_B32_e32 1.*%0 L0003 sub0/s);
  const subranges = await drawn(bench, "lanes", /^L0003$/).count();
  await bench.press("Enter", "k");
  assert.equal(await drawn(bench, "lanes", /^L0003$/).count(), subranges - 1);
  await bench.pane("lanes").getByRole("searchbox").fill("sreg");
  await bench.settled();

  const other = await fresh(await bench.link());
  assert.deepEqual(await drawn(other, "lanes", /^(pinned|%\d)$/).allTextContents(), ["pinned", "%0"]);
  await scroller(other, "lanes").focus();
  await other.press("ArrowRight");
  assert.equal(await other.number("step"), 1);
});

test("long lanes scroll under their rulers, by minimap and with the step", async ({ bench, fresh }) => {
  await bench.open(mir(chain(2000)));
  const heading = () => middle(drawn(bench, "lanes", "in these rows"));
  const before = await heading();
  await bench.page.mouse.click(...(await middle(bench.pane("lanes").locator(".picture-map"))));
  await drawn(bench, "lanes", /^%2000$/).waitFor();
  await bench.settled();
  assert.deepEqual(await heading(), before);
  assert.ok((await bench.pane("lanes").locator("svg *").count()) < 2000);

  const top = (which: Bench) => scroller(which, "lanes").evaluate((element) => element.scrollTop);
  assert.equal(await top(await fresh(await bench.link())), await top(bench));
  await bench.press("ArrowRight");
  assert.ok(await isInView(bench, "lanes", bench.pane("lanes").locator("text.struck")));
});

test("blocks pan, zoom, fit and fold", async ({ bench }) => {
  await bench.open(mir(Array.from({ length: 300 }, (_, n) => `bb.${n}:\nS_NOP ${n}`).join("\n") + "\nS_ENDPGM 0"));
  await bench.click("1:1", await bench.show("blocks"));
  const view = scroller(bench, "blocks");
  const [[x, y], top] = [await middle(view), await view.evaluate((element) => element.scrollTop)];
  await bench.page.mouse.move(x, y);
  await bench.page.mouse.down();
  await bench.page.mouse.move(x, y - 100, { steps: 4 });
  await bench.page.mouse.up();
  assert.equal(await view.evaluate((element) => element.scrollTop), top + 100);

  await bench.press("-", "-", "-", "-");
  assert.equal(await drawn(bench, "blocks", "S_NOP").count(), 0);
  assert.ok((await drawn(bench, "blocks", /^bb\./).count()) > 5);
  await bench.click("Fit", bench.pane("blocks"));
  assert.ok(await view.evaluate((element) => element.scrollHeight <= element.clientHeight));

  await bench.open(LOOP);
  await view.focus();
  await bench.press("ArrowDown", "ArrowDown");
  await bench.click("Fold loop");
  assert.equal(await drawn(bench, "blocks", "2 blocks").count(), 1);
});

test("a picture exports with its colours, as SVG and as PNG", async ({ bench }) => {
  await bench.open(FAR_BRANCH);
  const save = (format: "SVG" | "PNG") => bench.save("offsets", format);
  const svg = (await save("SVG")).content.toString();
  assert.match(svg, /<text [^>]*fill="rgb[^>]*>bb\.2</);
  const png = (await save("PNG")).content;
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  assert.equal(png.readUInt32BE(16), 2 * Number(/width="(\d+)"/.exec(svg)?.[1]));
});

test("the wavefront runs the inputs that are typed", async ({ bench }) => {
  await bench.open(DIVERGENT_IR, { name: "shader.ll" });
  await bench.press("End");
  await bench.show("wavefront");
  await bench.pane("wavefront").getByRole("searchbox").fill("%x=1,9 %y=3 threads=2");
  await bench.settled();
  assert.match(await bench.text("wavefront"), /16\.0\s+13\.0.*Each thread does what/s);
});
