import assert from "node:assert/strict";
import { unseen } from "./headline.ts";
import { UNDEFINED_LANE } from "./inputs.ts";
import { drawn, isInView, middle, scroller } from "./pictures.ts";
import { type Target, program } from "./programs.ts";
import { type Bench, pageTests } from "./support.ts";

const LAPTOP = { width: 1366, height: 650 };
const test = pageTests({ viewport: LAPTOP });

/** With the number of steps to look at, which make 200. */
const RUNS: [target: Target, passes: string, samples: number, flags?: string][] = [
  ["x86_64", "register-coalescer", 35],
  ["amdgcn", "register-coalescer", 35],
  ["aarch64", "register-coalescer", 20],
  ["x86_64", "greedy,virtregrewriter", 40],
  ["aarch64", "greedy", 15],
  ["amdgcn", "greedy", 15],
  ["x86_64", "phi-node-elimination,twoaddressinstruction", 20],
  ["x86_64", "machine-cp", 10],
  ["aarch64", "branch-relaxation", 10, "-aarch64-bcc-offset-bits=6 -aarch64-cbz-offset-bits=6"],
];

async function goTo(bench: Bench, step: number): Promise<void> {
  await bench.page.getByRole("slider", { name: "Step" }).fill(String(step));
  await bench.settled();
}

const fits = (bench: Bench, pane: string) =>
  scroller(bench, pane).evaluate((it) => it.scrollHeight <= it.clientHeight && it.scrollWidth <= it.clientWidth);

for (const viewport of [LAPTOP, { width: 1920, height: 1080 }]) {
  pageTests({ viewport })(
    `at ${viewport.width} by ${viewport.height}, what a headline names is in view and not cut`,
    async ({ bench }) => {
      const missed: string[] = [];
      for (const [target, passes, samples, flags] of RUNS) {
        await bench.open(program("pack", target, passes, flags));
        const last = await bench.number("steps");
        assert.ok(last >= samples && (await bench.number("items")) > 500, `${target} ${passes}: ${last} steps`);
        for (let sample = 1; sample <= samples; sample++) {
          const step = Math.ceil((last * sample) / samples);
          await goTo(bench, step);
          missed.push(...(await unseen(bench)).map((what) => `${target} ${passes}, step ${step}: ${what}`));
        }
      }
      assert.deepEqual(missed, []);
    },
    "clang-22",
  );
}

test(
  "debug information is folded everywhere, until one switch shows it",
  async ({ bench, fresh }) => {
    await bench.open(program("pack", "x86_64", "register-coalescer"));
    await goTo(bench, 60);
    await bench.show("changes");
    await bench.click("Whole pass");
    await bench.show("log");
    const annotated = async (which: Bench) => {
      const texts = await Promise.all(["lanes", "step", "log", "changes"].map((pane) => which.text(pane)));
      return texts.map((text) => /debug-|DBG_| :: /.test(text));
    };
    assert.deepEqual(await annotated(bench), [false, false, false, false]);
    await bench.click("Debug info");
    assert.deepEqual(await annotated(await fresh(await bench.link())), [true, true, true, true]);
  },
  "clang-22",
);

test(
  "Blocks opens on the whole function, and zooms to its code with an overview",
  async ({ bench }) => {
    await bench.open(program("pack", "x86_64", "register-coalescer"));
    await bench.press("ArrowRight");
    const pane = await bench.show("blocks");
    assert.ok(await fits(bench, "blocks"));
    for (const mark of [".loop2", ".heat0", ".heat4", ".step-frame"]) assert.ok(await pane.locator(mark).count(), mark);
    assert.equal(await drawn(bench, "blocks", "COPY").count(), 0);
    await bench.click("1:1", pane);
    assert.ok(await isInView(bench, "blocks", pane.locator("text.struck")));

    const map = (await pane.locator(".overview").boundingBox())!;
    await bench.page.mouse.click(map.x + 10, map.y + map.height - 2);
    await drawn(bench, "blocks", /^RET/).waitFor();
    await bench.click("Fit", pane);
    assert.ok((await fits(bench, "blocks")) && !(await pane.locator(".overview").isVisible()));
  },
  "clang-22",
);

test(
  "Fit fits each table of a real function",
  async ({ bench }) => {
    await bench.open(program("pack", "x86_64", "greedy"));
    await goTo(bench, 40);
    for (const pane of ["registers", "lanes", "offsets"]) {
      await bench.click("Fit", await bench.show(pane));
      assert.ok(await fits(bench, pane), pane);
    }
  },
  "clang-22",
);

test("a failed join marks its lanes, and a comparison what differs", async ({ bench }) => {
  await bench.open(UNDEFINED_LANE);
  await bench.command("switch on undef-lane-chain");
  await bench.press("End");
  assert.match(await bench.text("step"), /couldn't join subrange/);
  assert.ok(await isInView(bench, "lanes", drawn(bench, "lanes", /^conflict$/)));
  await bench.click("Legend", bench.pane("lanes"));
  assert.match(await bench.text("lanes"), /A conflict: /);

  await bench.click("Compare");
  assert.ok(await isInView(bench, "lanes", drawn(bench, "lanes", "≠")));
  assert.ok(await bench.pane("step").locator(".differs").count());
  for (const badge of await bench.pane("lanes").locator(".side").all()) {
    assert.ok((await middle(badge))[1] < (await scroller(bench, "lanes").first().boundingBox())!.y);
  }
});
