// Comparing, reducing, and saving what a pane shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { UNDEFINED_LANE, chain, mir, yaml } from "./inputs.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests();

const SHADER = readFileSync("core/tests/bugs/endcf-order.ll", "utf8");

const flagsOf = (bench: Bench, run: string) => bench.page.getByRole("textbox", { name: `Flags of run ${run}` }).inputValue();

test("the slider sets the range of each kind of branch that an AArch64 function has", async ({ bench }) => {
  const body = `bb.0:\nliveins: $w0, $nzcv\nCBZW $w0, %bb.3\nbb.1:\nliveins: $nzcv\nBcc 0, %bb.3, implicit $nzcv
    bb.2:\n${"HINT 0\n".repeat(40)}bb.3:\nRET undef $lr`;
  await bench.open(`# RUN: llc -mtriple=aarch64 -run-pass=branch-relaxation\n${yaml(body, "f")}`);
  assert.match(await bench.text("step"), /\b0 bytes added/);
  await bench.page.getByRole("slider", { name: "Branch bits" }).fill("5");
  await bench.settled();
  assert.match(await bench.text("step"), /\b8 bytes added/);
  await bench.click("Options");
  const flags = await bench.page.getByRole("textbox", { name: "Flags" }).inputValue();
  assert.equal(flags, "-aarch64-cbz-offset-bits=5 -aarch64-bcc-offset-bits=5");
});

test("an IR failure reduces, is kept on Esc, and opens on its bad step", async ({ bench }) => {
  await bench.open(SHADER);
  await bench.command("switch on endcf-unchained");
  await bench.click(/A check fails/);
  await bench.click("Reduce this failure");
  const done = bench.page.getByText(/^Done\. 4 of 12 instructions/);
  const words = await done.innerText();
  await bench.press("Escape");
  await bench.click("Reduce this failure");
  assert.deepEqual(await done.allInnerTexts(), [words]);
  const { name, content } = await bench.download(bench.page.getByRole("button", { name: "Download the test" }));
  assert.deepEqual([name, /^define amdgpu_ps/m.test(String(content))], ["reduced.ll", true]);
  await bench.click("Open", bench.page.locator("dialog"));
  const [step, last] = [await bench.number("step"), await bench.number("steps")];
  assert.equal(await bench.page.getByText(/A check fails/).innerText(), `✕ A check fails at step ${step}`);
  assert.ok(step < last);
});

test("after Take, Compare still puts the bug beside its fix", async ({ bench }) => {
  await bench.open(SHADER);
  await bench.command("switch on endcf-unchained");
  await bench.click(/A check fails/);
  await bench.click(/^Take t\d+.*SI_END_CF/, bench.pane("step"));
  await bench.click("Compare");
  assert.match(await flagsOf(bench, "A"), /--bug=endcf-unchained -schedule-order=/);
  assert.equal(await flagsOf(bench, "B"), "");
  await bench.press("End");
  assert.doesNotMatch(await bench.text("step"), /failed/);
});

test("Changes saves its whole diff, with colours and indentation, and says where it is cut", async ({ bench }) => {
  await bench.open(mir(chain(40).replace("S_NOP 0,", 'S_NOP 0, &"<img src=x>",')));
  await bench.press("End");
  await bench.click("Whole pass", await bench.show("changes"));
  const svg = String((await bench.save("changes", "SVG")).content);
  const [, removed, added] = /(\d+) lines removed, (\d+) lines added/.exec(await bench.text("changes"))!.map(Number);
  const bands = (kind: string) => [...svg.matchAll(new RegExp(`<rect class="line-${kind}"[^>]* fill="([^"]*)"`, "g"))];
  assert.deepEqual([bands("removed").length, bands("added").length], [removed, added]);
  assert.notEqual(bands("removed")[0]![1], bands("added")[0]![1]);
  assert.match(svg, /<text [^>]*xml:space="preserve"[^>]*>− {3}%80:vgpr_32 = COPY %79</);
  assert.ok(svg.includes("&lt;img src=x") && !svg.includes("<img"));

  await bench.open(mir(chain(300)));
  await bench.press("End");
  await bench.click("Whole pass", await bench.show("changes"));
  assert.match(String((await bench.save("changes", "SVG")).content), /Only the first 400 lines are shown/);
});

test("a pane that holds only some of its lines offers no picture", async ({ bench }) => {
  for (const [pane, buttons] of [["source", 0], ["log", 0], ["step", 2]] as const) {
    assert.equal(await (await bench.show(pane)).locator("button[aria-label^=Save]").count(), buttons, pane);
  }
});

test("a comparison saves both runs", async ({ bench }) => {
  await bench.open(UNDEFINED_LANE);
  await bench.command("switch on undef-lane-chain");
  await bench.click("Compare");
  const svg = String((await bench.save("lanes", "SVG")).content);
  const [, first, second] = svg.split(/>Run [AB]</);
  for (const side of [first, second]) assert.match(side!, /V_MOV_B32/);
  assert.notEqual(first!.match(/<text/g)!.length, second!.match(/<text/g)!.length);
  await bench.click("Whole pass", await bench.show("changes"));
  assert.match(await bench.text("changes"), /This pass fails, so it has no result/);
});
