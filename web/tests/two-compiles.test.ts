// Compare, with a second input.

import assert from "node:assert/strict";
import { UNDEFINED_LANE } from "./inputs.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests();

const TWICE = ["%0:gr32 = MOV32ri 1", "%1:gr32 = MOV32ri 1", "RET64 implicit %0:gr32, implicit %1:gr32"];
const ONCE = ["%5:gr32 = MOV32ri 1", "RET64 implicit %5:gr32, implicit %5:gr32"];
const UNDEFINED = ["%5:gr32 = MOV32ri 1", "RET64 implicit %5:gr32, implicit $eax"];

function log(name: string, dumps: [string, string[]][]): string {
  const dump = ([pass, code]: [string, string[]]) => `# *** IR Dump After The ${pass} pass (${pass}) ***:
# Machine code for function ${name}: IsSSA, TracksLiveness

bb.0:
  ${code.join("\n  ")}

# End machine code for function ${name}.

`;
  return dumps.map(dump).join("");
}

const same = (name: string) => log(name, [["first", TWICE], ["last", TWICE]]);
const A = log("f", [["first", TWICE], ["idle", TWICE], ["later", TWICE], ["last", TWICE]]) + same("secret") + same("gone");
const second = (last: string[]) => same("secret") + log("f", [["first", TWICE], ["idle", TWICE], ["cse", ONCE], ["later", ONCE], ["last", last]]);

async function openBoth(bench: Bench, text: string): Promise<void> {
  await bench.open(A, { name: "a.log" });
  await bench.click("Compare");
  const [chooser] = await Promise.all([bench.page.waitForEvent("filechooser"), bench.click("Open B")]);
  await chooser.setFiles({ name: "b.log", mimeType: "text/plain", buffer: Buffer.from(text) });
  await bench.page.getByText("b.log").waitFor();
  await bench.settled();
}

async function assertAtParting(bench: Bench): Promise<void> {
  assert.equal(await bench.number("step"), 1);
  assert.match(await bench.text("compare"), /They part at cse, which only B runs.*instructions32-1/);
  assert.match(await bench.text("changes"), /2 lines only in A \(−\), 1 line only in B/);
  assert.match(await bench.text("step"), /A.*idle.*B.*cse/);
}

test("two logs open where they part, and step pass by pass", async ({ bench }) => {
  await openBoth(bench, second(ONCE));
  await assertAtParting(bench);
  await bench.page.getByText("✓ Checks pass in A and B").waitFor();
  await bench.press("ArrowRight");
  assert.match(await bench.text("step"), /A.*later.*B.*later/);
  await bench.press("d");
  await assertAtParting(bench);

  await bench.click("Compare them all");
  await bench.page.getByText("Of 3 compared, 1 differ.").waitFor();
  await bench.click("gone (only A)");
  assert.match(await bench.text("compare"), /B lacks this function.*1 differ/);
  await bench.click("f", bench.pane("compare"));
  await assertAtParting(bench);
  await bench.click("Swap");
  assert.match(await bench.text("compare"), /cse, which only A runs/);
  assert.equal(await bench.number("step"), 2);
});

test("B's input lasts in saved work and in a link, which holds one function of it", async ({ bench, site, fresh }) => {
  await openBoth(bench, second(ONCE));
  await bench.page.reload();
  await bench.settled();
  await assertAtParting(bench);
  await assertAtParting(await fresh(await bench.link()));
  await bench.click("Share");
  const inside = await bench.page.locator("[data-part='Input of B']").textContent();
  assert.ok(inside?.includes("cse") && !inside.includes("secret"));

  const tab = await bench.page.context().newPage();
  await tab.goto(site.url);
  await tab.getByRole("button", { name: /^f\b.*a\.log/ }).first().click();
  await tab.getByText("which only B runs").waitFor();
});

test("a failure in B alone is found, shown and exported", async ({ bench }) => {
  await bench.open(A);
  await bench.click("Compare");
  await bench.page.evaluate((text) => navigator.clipboard.writeText(text), second(UNDEFINED));
  await bench.page.getByLabel("Paste the input of run B").focus();
  await bench.press("Control+v");
  await bench.click("✕ A check fails at step 4 in B");
  assert.equal(await bench.number("step"), 3);
  assert.match(await bench.text("checks"), /Step 4 in B.*eax/);

  await bench.click("Export");
  await bench.click("Run B");
  const download = (title: string) => bench.download(bench.page.getByRole("button", { name: `Download: ${title}` }));
  const code = await download("Code");
  assert.match(code.name, /-b\.mir$/);
  assert.match(code.content.toString(), /implicit \$eax/);
  assert.match((await download("Bug report")).content.toString(), /They part at `cse`[^]*Run A:[^]*Run B:/);
});

test("with two sets of flags, the checks and the diffs cover B too", async ({ bench }) => {
  await bench.open(UNDEFINED_LANE);
  await bench.command("switch on undef-lane-chain");
  await bench.click("Compare");
  await bench.click("Swap");
  await bench.page.getByRole("button", { name: /A check fails at step \d+ in B$/ }).waitFor();
  await bench.press("d");
  assert.match(await bench.text("changes"), /A: .*B: /);
});
