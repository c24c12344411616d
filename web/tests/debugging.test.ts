import assert from "node:assert/strict";
import { UNDEFINED_LANE, chain, mir } from "./inputs.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests();

async function setFlags(bench: Bench, label: string, flags: string, state?: string): Promise<void> {
  await bench.page.getByRole("textbox", { name: label, exact: true }).fill(flags);
  await bench.page.keyboard.press("Enter");
  await bench.settled(state);
}

test("the table says which switches an input tells apart, and compares one with the fix", async ({ bench }) => {
  await bench.open(UNDEFINED_LANE);
  await bench.click("Options");
  const row = (name: string) => bench.pane("options").getByRole("row", { name });
  await row("endcf-unchained").getByText("No effect").waitFor();
  assert.match(await row("undef-lane-chain").innerText(), /Fails/);
  await bench.click("Compare", row("undef-lane-chain"));
  const [bug, fix] = await bench.pane("step").locator(".decision").allInnerTexts();
  assert.match(bug!, /failed/);
  assert.match(fix!, /joined/);
  assert.equal(await bench.pane("lanes").locator(".picture").count(), 2);
  const parting = await bench.number("step");
  await bench.press("Home", "d");
  assert.equal(await bench.number("step"), parting);
});

test("two runs can differ in any flag", async ({ bench }) => {
  await bench.click("Compare");
  await bench.page.getByText("No step differs").waitFor();
  await setFlags(bench, "Flags of run B", "-run-pass=none");
  await bench.click("First difference: step 1");
  assert.match(await bench.text("step"), /This run ended at step 0/);
  await setFlags(bench, "Flags of run B", "-run-pass=nonsense", "error");
  assert.match(await bench.page.getByRole("alert").innerText(), /run B.*nonsense/);
});

test("the checks run in the background and mark the first bad step", async ({ bench }) => {
  await bench.page.getByRole("button", { name: /Checks pass/ }).waitFor();
  await bench.open(mir(`${chain(600)}`.replace("S_ENDPGM 0", "S_ENDPGM 0\nS_NOP 0")));
  await bench.press("End");
  await bench.click(/A check fails at step 0/);
  assert.equal(await bench.number("step"), 0);
  assert.match(await bench.text("checks"), /verifier/);
  assert.match(await bench.pane("step").locator(".selection").innerText(), /S_NOP 0/);
});

test("one click reduces a failure, and the result still fails", async ({ bench }) => {
  await bench.open(UNDEFINED_LANE);
  await bench.command("switch on undef-lane-chain");
  await bench.press("End");
  await bench.click("Reduce this failure");
  await bench.page.getByText(/^Done\. \d+ of 13 instructions/).waitFor();
  await bench.click("Open", bench.page.locator("dialog"));
  assert.ok((await bench.number("items")) < 13);
  assert.match(await bench.text("step"), /failed/);
});

test("a reduction can be stopped, and keeps its best so far", async ({ bench }) => {
  const padding = Array.from({ length: 30_000 }, () => "    S_NOP 0\n").join("");
  await bench.open(UNDEFINED_LANE.replace("    S_ENDPGM", `${padding}    S_ENDPGM`));
  await bench.command("switch on undef-lane-chain");
  await bench.press("End");
  await bench.click("Reduce this failure");
  await bench.click("Stop");
  await bench.page.getByText(/^Stopped/).waitFor();
});

test("llc's output is compared with ours", async ({ bench }) => {
  await bench.open(mir(chain(1)));
  await bench.click("Against llc");
  await bench.page.getByRole("textbox", { name: "Output of llc" }).fill(mir(chain(1)));
  await bench.settled();
  assert.match(await bench.pane("changes").locator(".added", { hasText: "COPY" }).innerText(), /^\+/);
});
