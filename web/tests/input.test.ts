import assert from "node:assert/strict";
import { DIVERGENT_IR, chain, mir, yaml } from "./inputs.ts";
import { pageTests } from "./support.ts";

const test = pageTests();

test("broken input shows its error at its line, and stays in the editor", async ({ bench }) => {
  const text = mir("bb.0:\n%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec\n%1:vgpr_32 = COPY %0,, (\nS_ENDPGM 0");
  await bench.open(text, { state: "error" });
  const source = bench.pane("source");
  assert.deepEqual(await source.locator(".cm-line").allTextContents(), text.split("\n"));
  assert.match(await source.locator(".cm-line:has(+ .problem)").innerText(), /COPY %0,,/);
  await bench.page.getByRole("button", { name: /^Error at line 8, column/ }).click();
  await bench.settled("error");
  await bench.page.keyboard.press("End");
  for (let count = 0; count < 4; count++) await bench.page.keyboard.press("Backspace");
  await bench.settled();
  assert.equal(await source.locator(".problem").count(), 0);
  assert.equal(await bench.number("items"), 3);
});

test("the editor colours and searches, reruns as one types, and its work survives a reload", async ({ bench }) => {
  const source = bench.pane("source");
  assert.equal(await source.locator(".token-opcode").first().innerText(), "COPY");
  await source.locator(".cm-line", { hasText: "COPY $sgpr4" }).click({ position: { x: 60, y: 8 } });
  await bench.page.keyboard.press("End");
  await bench.page.keyboard.type("\nS_NOP 7");
  await bench.settled();
  assert.equal(await bench.number("items"), 18);
  assert.equal(await bench.number("step"), 0, "End moves the cursor while the editor has the focus");
  await bench.press("Escape", "ArrowRight", "ArrowRight");

  await bench.page.reload();
  await bench.settled();
  assert.deepEqual([await bench.number("items"), await bench.number("step")], [18, 2]);
  await bench.press("/");
  await bench.page.keyboard.type("S_NOP");
  await source.locator(".cm-searchMatch").waitFor();
});

test("text arrives by paste, by drop, and in UTF-16 with CRLF", async ({ bench }) => {
  await bench.click("Paste your own");
  await bench.page.evaluate((text) => navigator.clipboard.writeText(text), mir(chain(2)));
  await bench.press("Control+v", "ArrowRight");
  assert.deepEqual([await bench.number("items"), await bench.number("step")], [8, 1]);

  const dataTransfer = await bench.page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.mir"));
    return transfer;
  }, mir(chain(3)));
  await bench.pane("source").locator(".cm-content").dispatchEvent("drop", { dataTransfer });
  await bench.settled();
  assert.deepEqual([await bench.number("items"), await bench.number("step")], [11, 0]);

  await bench.open(Buffer.from(`\ufeff${mir(chain(4)).replaceAll("\n", "\r\n")}`, "utf16le"));
  assert.deepEqual([await bench.number("items"), await bench.number("steps")], [14, 4]);
});

test("function, processor, pass and target can be chosen", async ({ bench }) => {
  const choose = async (name: string, value: string, state?: string) => {
    await bench.page.getByRole("combobox", { name }).selectOption(value);
    await bench.settled(state);
  };
  await bench.open(mir(chain(1)) + yaml(chain(5), "longer"));
  await choose("Function", "longer");
  assert.equal(await bench.number("steps"), 5);
  await choose("CPU", "gfx1030");
  assert.match((await bench.page.getByRole("combobox", { name: "CPU" }).inputValue()), /gfx1030/);
  await choose("Pass", "none");
  assert.equal(await bench.number("steps"), 0);

  await bench.open(yaml("bb.0:\n%0:gpr = ADDI $x0, 1\n%1:gpr = COPY %0\nPseudoRET implicit %1", "other"));
  await choose("Target", "riscv64");
  await bench.press("End");
  assert.match(await bench.text("step"), /joined/);
});

test("repairs are listed", async ({ bench }) => {
  await bench.open(mir("bb.0:\nliveins: %vgpr0\n%0:vgpr_32 = COPY %vgpr0\nS_ENDPGM 0, implicit %0"));
  assert.match(await bench.text("step"), /Repairs.*Line \d+/s);
});

test("a log of several passes is a timeline, and a verifier's report selects what it names", async ({ bench }) => {
  const dump = (value: number) => `# Machine code for function f: NoPHIs, TracksLiveness

bb.0:
  %0:vgpr_32 = V_MOV_B32_e32 ${value}, implicit $exec
  S_ENDPGM 0, implicit %0:vgpr_32

# End machine code for function f.
`;
  await bench.open(["One", "Two", "Three"].map((pass, n) => `# *** IR Dump After ${pass} ***:\n${dump(n)}\n`).join(""));
  assert.equal(await bench.number("steps"), 2);
  await bench.press("End");
  assert.match(await bench.text("step"), /Three.*From the log/s);
  assert.match(await bench.pane("changes").locator(".added").innerText(), /V_MOV_B32_e32 2/);

  await bench.open(`${dump(1)}
*** Bad machine code: No live segment at use ***
- function:    f
- basic block: %bb.0  (0x1234)
- instruction: S_ENDPGM 0, implicit %0:vgpr_32
- operand 1:   implicit %0:vgpr_32
- v. register: %0
`);
  assert.match(await bench.text("step"), /No live segment at use/);
  assert.match(await bench.pane("step").locator(".selection").innerText(), /^%0 .*S_ENDPGM/s);
});

test("IR runs through our own stages, which say so, and comes with the llc command", async ({ bench }) => {
  await bench.open(DIVERGENT_IR, { name: "shader.ll" });
  const overview = await bench.text("step");
  assert.match(overview, /Register coalescerIncludes passes of our own/, "what follows a pass of our own is ours too");
  assert.match(overview, /llc .*-stop-before=register-coalescer/);

  await bench.click("Options");
  await bench.page.getByRole("textbox", { name: "vgprs" }).fill("1");
  await bench.press("Enter");
  assert.notEqual(await bench.text("step"), overview);
});

test("the scheduler can be told to take another ready node", async ({ bench }) => {
  await bench.open(DIVERGENT_IR, { name: "shader.ll" });
  const other = bench.pane("step").getByRole("button", { name: /^Take t\d+/ });
  while ((await other.count()) === 0) {
    assert.ok((await bench.number("step")) < (await bench.number("steps")), "no step had two ready nodes");
    await bench.press("ArrowRight");
  }
  const headline = bench.pane("step").locator(".headline");
  const first = await headline.innerText();
  await other.last().click();
  await bench.settled();
  assert.notEqual(await headline.innerText(), first);
});

test("a live range can be split by hand", async ({ bench }) => {
  await bench.open(DIVERGENT_IR, { name: "shader.ll" });
  await bench.click(/^Register coalescer/, bench.pane("step"));
  await bench.pane("lanes").locator("text", { hasText: "V_MUL_F32" }).first().waitFor();
  await bench.pane("lanes").getByRole("application").focus();
  await bench.press("ArrowDown", "ArrowDown", "ArrowDown", ".");
  await bench.click(/^Split %\d+ here/);
  await bench.click("Options");
  assert.match(await bench.page.getByRole("textbox", { name: "Flags" }).inputValue(), /-split=shader:%\d+@\d+/);
});

test("text beyond ASCII reaches the engine whole", async ({ bench }) => {
  await bench.open(`# Größe 😀\n${mir(chain(2), { name: "größe_😀_末" })}`);
  assert.equal(await bench.page.title(), "größe_😀_末 · lanescope");
  assert.equal(await bench.number("items"), 8);
});

test("work that was saved in format 1 opens with its view", async ({ bench }) => {
  await bench.page.evaluate(async (text) => {
    const pictures = { cameras: new Map([["lanes", { x: 0, y: 0, zoom: 1 }]]), pinned: [2147483652] };
    const look = { selection: { reg: 2147483652 }, filter: { changes_code: false, outcomes: [] }, changes: "step", pictures };
    const opening = { setup: { text: "", flags: "" }, goal: { Step: 2n }, look, note: "Kept", llc_output: "" };
    const opened = indexedDB.open("lanescope");
    await new Promise((done) => opened.addEventListener("success", done));
    const records = opened.result.transaction("work", "readwrite").objectStore("work");
    records.put(text, "text old");
    records.put({ id: "old", title: "old.mir", time: 1, session: { version: 1, opening } }, "work old");
    await new Promise((done) => records.transaction.addEventListener("complete", done));
    // The page writes its own place as it unloads.
    addEventListener("pagehide", () => sessionStorage.setItem("lanescope place", "work old"));
  }, mir(chain(3)));
  await bench.page.reload();
  await bench.settled();
  assert.deepEqual([await bench.number("step"), await bench.number("steps")], [2, 3]);
  assert.match(await bench.page.locator(".banner.note").innerText(), /Kept/);
  await bench.pane("lanes").getByRole("button", { name: /^Unpin %4/ }).waitFor();
});
