import assert from "node:assert/strict";
import { FAR_BRANCH, chain, compiled, mir } from "./inputs.ts";
import { pageTests } from "./support.ts";

const test = pageTests();

test("the page opens on a working example, and the keys step at once", async ({ bench }) => {
  const last = await bench.number("steps");
  assert.ok(last > 3);
  assert.equal(await bench.number("items"), 17);
  for (const view of ["source", "blocks", "lanes", "offsets", "step"]) assert.ok(await bench.pane(view).isVisible());
  assert.match(await bench.text("lanes"), /V_ADD_U32/);
  const moves = { ArrowLeft: 0, ArrowRight: 1, End: last, Home: 0 };
  for (const [key, step] of Object.entries(moves)) {
    await bench.press(key);
    assert.equal(await bench.number("step"), step);
  }
  await bench.press("End", "ArrowRight", "ArrowLeft");
  assert.equal(await bench.number("step"), last - 1);
});

test(
  "llc's own output coalesces: two registers' lanes become one, and a link finds that step",
  async ({ bench, fresh }) => {
    await bench.open(compiled(500, "register-coalescer"));
    assert.ok((await bench.number("items")) >= 2000);
    assert.equal(await bench.number("step"), 0);
    const joinsLanes = /Joined (%\d+) into (%\d+) as its (sub\d)/;
    while (!joinsLanes.test(await bench.text("step"))) {
      assert.ok((await bench.number("step")) < 60, "no copy into a lane was joined");
      await bench.press("ArrowRight");
    }
    const [, gone, kept, lane] = joinsLanes.exec(await bench.text("step"))!;
    const drawn = await bench.pane("lanes").locator("svg text").allTextContents();
    for (const name of [gone!, kept!, lane!]) assert.ok(drawn.some((text) => text.includes(name)), name);
    const added = (await (await bench.show("changes")).locator(".added").allTextContents()).join("\n");
    assert.ok(added.includes(`${kept}.${lane}`) && !new RegExp(`${gone}\\b`).test(added), added);

    await bench.click("Share");
    await bench.click("Copy link");
    const other = await fresh(await bench.page.evaluate(() => navigator.clipboard.readText()));
    assert.equal(await other.number("step"), await bench.number("step"));
    assert.equal(await other.text("step"), await bench.text("step"));
  },
  "llc-22",
);

test(
  "llc's own output relaxes: a long branch grows the function, and a link finds that step",
  async ({ bench, fresh }) => {
    await bench.open(compiled(500, "branch-relaxation", "-amdgpu-s-branch-bits=10"));
    assert.ok((await bench.number("items")) >= 2000);
    while (!/\+.*S_SETPC_B64/.test(await bench.text("changes"))) {
      assert.ok((await bench.number("step")) < (await bench.number("steps")), "no long branch was made");
      await bench.press("ArrowRight");
    }
    const [, before, after] = /bytes added \((0x\w+) to (0x\w+)/.exec(await bench.text("step"))!;
    assert.ok(Number(after) > Number(before));
    assert.match(await bench.text("offsets"), new RegExp(`${before}.*${after}`, "s"));
    const other = await fresh(await bench.link());
    assert.equal(await other.number("step"), await bench.number("step"));
    assert.equal(await other.text("step"), await bench.text("step"));
    assert.match(await other.text("offsets"), new RegExp(after!));
  },
  "llc-22",
);

test("the timeline scrubs, plays, and filters", async ({ bench }) => {
  await bench.page.getByRole("slider", { name: "Step" }).fill("3");
  await bench.settled();
  assert.equal(await bench.number("step"), 3);
  await bench.press("ArrowRight");
  assert.match(await bench.text("step"), /^Step.*refused/s);
  await bench.press("ArrowLeft", "c", "ArrowRight");
  assert.ok((await bench.number("step")) > 4);
  assert.equal(await bench.pane("log").locator(".row", { hasText: "refused" }).count(), 0);

  await bench.press("c", "Home");
  await bench.click(/^refused/, bench.pane("log"));
  await bench.press("ArrowRight");
  assert.equal(await bench.number("step"), 4);
  await bench.press("p");
  await bench.page.waitForSelector("#app[data-step='6']");
});

test("a decision opens into its parts, and a pass into its diff and totals", async ({ bench }) => {
  await bench.press("ArrowRight", "]", "]");
  const parts = bench.pane("step").locator(".part-title");
  assert.equal(await parts.nth(1).getAttribute("aria-pressed"), "true");
  await bench.press("Escape");
  assert.equal(await bench.pane("step").locator(".part.open").count(), 0);
  assert.match(await bench.text("step"), /Follows LLVM 22.*6 copies removed, 3 kept/s);
  const removed = () => bench.pane("changes").locator(".removed", { hasText: "COPY" }).count();
  const byStep = await removed();
  await bench.click("Whole pass");
  assert.ok(byStep >= 1 && (await removed()) > byStep);
});

test("a copy that survives leads to why, and to the steps that touch it", async ({ bench }) => {
  await bench.press("End");
  await bench.pane("source").locator(".cm-line", { hasText: "COPY $sgpr4" }).click({ position: { x: 60, y: 8 } });
  await bench.settled();
  await bench.click(/^Why\? Step \d+: refused/);
  const why = await bench.number("step");
  assert.match(await bench.pane("step").locator(".headline").innerText(), /\$sgpr4/);
  await bench.press("Home", "n");
  assert.equal(await bench.number("step"), why);
});

test("the slider of branch bits reruns relaxation", async ({ bench }) => {
  await bench.open(FAR_BRANCH);
  const slider = bench.page.getByRole("slider", { name: "Branch bits" });
  for (const [bits, grows] of [["7", false], ["6", true]] as const) {
    await slider.fill(bits);
    await bench.settled();
    assert.equal(/[1-9]\d* bytes added/.test(await bench.text("step")), grows);
  }
});

test("a large function draws only what is visible", async ({ bench }) => {
  await bench.open(mir(chain(7000)));
  await bench.press("End");
  assert.equal(await bench.number("step"), 7000);
  await bench.pane("log").locator("[aria-current]", { hasText: "7000" }).waitFor();
  await (await bench.show("source")).locator(".step-line", { hasText: "%14000:" }).waitFor();
  assert.ok((await bench.page.locator("*").count()) < 6000);

  const log = bench.pane("log").getByRole("group", { name: "Steps" });
  await log.evaluate((list) => list.scrollTo(0, 20 * 3000));
  await log.getByText("3001", { exact: true }).waitFor();
  await bench.click("Maximise All steps");
  await log.getByText("3028", { exact: true }).waitFor();
});
