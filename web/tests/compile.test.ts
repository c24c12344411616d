// The panes about a whole compile: Report, Trace, Program and Passes.

import assert from "node:assert/strict";
import { type Bench, pageTests, run } from "./support.ts";

const test = pageTests({ viewport: { width: 1366, height: 650 } });

const GCD = `static unsigned rest(unsigned a, unsigned b) {
  return a % b;
}
unsigned gcd(unsigned a, unsigned b) {
  while (b) {
    unsigned t = rest(a, b);
    a = b;
    b = t;
  }
  return a;
}
int secret(int x) { return x * 424242; }
`;

const SUM = `kernel void sum(global float4 *p) {
  int t = __builtin_amdgcn_workitem_id_x();
  float4 a = p[t], b = p[t + 64];
  p[t] = a * b + a.x;
}
`;

function log(name: string, source: string, flags: string[]): string {
  const ir = run("clang-22", [...flags, "-O2", "-g", "-S", "-emit-llvm", "-o", "-", "-"], `#line 1 "src/${name}"\n${source}`);
  return run("sh", ["-c", "llc-22 -print-after-all -filetype=null 2>&1"], ir);
}

const gcdLog = () => log("gcd.c", GCD, ["-xc", "--target=x86_64-linux-gnu"]);

async function choose(bench: Bench, selector: string, hasText: string | RegExp = ""): Promise<void> {
  await bench.page.locator(selector, { hasText }).first().click();
  await bench.settled();
}

const failure = (bench: Bench) => bench.page.getByRole("alert").innerText();
const selected = (bench: Bench) => bench.page.locator(".selection").innerText();

test("a log opens on its report, and a move leads to its trace", async ({ bench }) => {
  await bench.open(gcdLog(), { name: "gcd.log" });
  assert.match(await bench.page.locator(".report tbody").first().innerText(), /move.*COPY.*depth 1.*gcd\.c:\d.*Made by/s);
  await choose(bench, ".report tbody", "phi-node-elimination");
  assert.match(await selected(bench), /\$e.. = COPY/);
  assert.match(await bench.text("trace"), /a move in the end.*Made.*phi-node-elimination.*Kept.*register-coalescer/s);
  assert.match(await bench.page.locator(".report [aria-current]").innerText(), /phi-node-elimination/);
  await choose(bench, ".events button", /^Kept\s*register-coalescer/);
  assert.equal(await bench.page.locator(".report").count(), 0);
  assert.match(await bench.text("step"), /Refused/);
  assert.match(await selected(bench), /%\d+:gr32 = COPY/);
  await bench.press("End");
  assert.match(await selected(bench), /MOV32rr/);
  await choose(bench, ".pass-row .outcome", "finalize-isel");
  assert.match(await selected(bench), /Not in the code here: .*MOV32rr/);
  await bench.click("Report");
  await choose(bench, ".report tbody");
  assert.equal(await bench.page.locator(".report [aria-current]").count(), 1);
  await bench.press("ArrowLeft");
  assert.equal(await bench.page.locator(".report").count(), 0);
}, "llc-22");

test("the program shows lines, and their text once the file is given", async ({ bench, fresh }) => {
  await bench.open(gcdLog(), { name: "gcd.log" });
  assert.match(await bench.text("program"), /Drop gcd\.c here.*gcd\.c:2.*gcd\.c:6/s);
  await bench.open(GCD, { name: "gcd.c" });
  await choose(bench, "button.listed", "a % b");
  await choose(bench, ".listed-inst", "DIV32r");
  assert.match(await selected(bench), /DIV32r.*gcd\.c:2:12, inlined at src\/gcd\.c:6:18/s);
  const marked = await bench.page.locator(".listed.chosen").allInnerTexts();
  assert.match(marked.join(), /a % b.*rest\(a, b\)/s);

  await bench.click("Share");
  assert.doesNotMatch(await bench.page.locator("[data-part=Input]").innerText(), /secret|424242|src\//);
  await bench.page.getByLabel("The whole input").check();
  await bench.settled();
  const file = await bench.download(bench.page.getByRole("button", { name: "Download link file" }));
  await bench.press("Escape");
  const other = await fresh(await bench.link());
  assert.match(await selected(other), /DIV32r/);
  assert.match(await other.text("program"), /a % b/);
  await other.open(file.content, { name: file.name });
  await other.page.getByRole("combobox", { name: "Function" }).selectOption("secret");
  await other.settled();
  assert.match(await other.text("program"), /x \* 424242/);
}, "llc-22");

test("a pass is found by name, and unchanged ones are skipped", async ({ bench }) => {
  await bench.open(gcdLog(), { name: "gcd.log" });
  const rows = bench.page.locator(".pass-row");
  const changed = await rows.locator(".changed").count();
  assert.ok((await rows.count()) > 2 * changed);
  await bench.press("c");
  assert.equal(await rows.count(), changed);
  await bench.press("}", "}", "{");
  assert.equal(await rows.first().getAttribute("aria-current"), "step");
  await bench.page.getByLabel("Find a pass").fill("coalescer");
  await choose(bench, ".pass-row .outcome", "register-coalescer");
  assert.equal(await rows.count(), 1);
  assert.match(await bench.text("step"), /Equal to your compile/);
  assert.match(await bench.text("changes"), /lines removed/);
  const dump = await bench.number("step");
  await choose(bench, ".pass-row .link");
  assert.ok((await bench.number("step")) < dump - 1);
}, "llc-22");

test("the report leads to a kernel's peak", async ({ bench }) => {
  await bench.open(log("sum.cl", SUM, ["-xcl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"]));
  await bench.click(/^VGPR peak \d+ of/);
  assert.match(await bench.text("report"), /Occupancy 10 of 10.*sum\.cl:3\s*9\s*3\s*%\d+:vreg_128, %\d+:vreg_128/s);
  await bench.click(/^Go to the peak/);
  await bench.page.getByRole("button", { name: "Open lanes" }).waitFor();
  assert.match(await selected(bench), /sum\.cl:[34]/);
  await bench.press("Home");
  await bench.click("Peaks by pass");
  await choose(bench, ".report tbody", "register-coalescer");
  assert.match(await bench.text("step"), /After Register Coalescer/);
}, "llc-22");

test("a C file gets the command that compiles it, and what was open stays", async ({ bench }) => {
  const steps = await bench.number("steps");
  await bench.open(GCD, { name: "gcd.c", state: "error" });
  assert.match(await bench.page.getByRole("alert").innerText(), /lanescope open gcd\.c -- -O2/);
  assert.equal(await bench.number("steps"), steps);
});

test("the log of a crash names the pass on step 0, and exports the code before it", async ({ bench }) => {
  const whole = gcdLog();
  const dumps = whole.slice(0, whole.indexOf("# *** IR Dump After Machine code sinking"));
  await bench.open(`${dumps}Stack dump:\n2.\tRunning pass 'Machine code sinking' on function '@gcd'\n`, { name: "crash.log" });
  assert.equal(await bench.number("step"), 0);
  assert.match(await failure(bench), /The compile crashed in machine-sink on gcd/);
  await bench.click("Export");
  const saved = await bench.download(bench.page.getByRole("button", { name: /^Download: Test/ }));
  assert.match(saved.content.toString(), /-run-pass=machine-sink[^]*DIV32r/);
}, "llc-22");

const failedLog = (body: string) =>
  run(
    "sh",
    ["-c", "llc-22 -mtriple=x86_64 -print-after-all -filetype=null 2>&1; true"],
    `define i32 @ok(i32 %a) {\n  ret i32 %a\n}\ndefine void @f(ptr %p) {\n${body}\n  ret void\n}\n`,
  );

test("a failed compile opens on its function, and every other leads back to the guilty pass", async ({ bench, fresh }) => {
  const types = Array(16).fill("i32").join();
  await bench.open(failedLog(`%x = call {${types}} asm sideeffect "", "${Array(16).fill("=r").join()}"()`));
  const functions = bench.page.getByRole("combobox", { name: "Function" });
  assert.equal(await functions.inputValue(), "f");
  const words = await failure(bench);
  const [, step] = /greedy on f, at step (\d+)\..*requires more registers/.exec(words) ?? assert.fail(words);
  await functions.selectOption("ok");
  await bench.settled();
  assert.equal(await failure(bench), words);
  const other = await fresh(await bench.link());
  assert.equal(await other.page.getByRole("combobox", { name: "Function" }).inputValue(), "ok");
  await bench.press("Escape");
  await bench.click("Go to the failure");
  assert.deepEqual([await functions.inputValue(), await bench.number("step")], ["f", Number(step)]);
}, "llc-22");

test("a link to step 0 of a failed compile opens on the function that it names, or on the first", async ({ bench }) => {
  const input = failedLog(`%x = call {${Array(16).fill("i32").join()}} asm sideeffect "", "${Array(16).fill("=r").join()}"()`);
  const shown = () => bench.page.getByRole("combobox", { name: "Function" }).inputValue();
  await bench.open(input);
  await bench.command("Run again");
  assert.equal(await shown(), "f");
  for (const name of [undefined, "f", "ok"]) {
    await bench.open(JSON.stringify({ lanescope: 1, function: name, input }), { name: "old.lanescope" });
    assert.equal(await shown(), name ?? "ok");
    await bench.page.reload();
    await bench.settled();
    assert.equal(await shown(), name ?? "ok");
  }
}, "llc-22");

test("a crash in a function that has no machine code leads to its line of the log", async ({ bench }) => {
  await bench.open(failedLog("%x = call i32 @llvm.amdgcn.workitem.id.x()\nstore i32 %x, ptr %p"));
  assert.match(await failure(bench), /crashed in x86-isel on f\..*Cannot select/);
  await bench.click(/^Go to line/);
  await bench.pane("source").getByText("Cannot select").waitFor();
}, "llc-22");

test("two whole compiles open on their diff, and a tab brings the pictures back", async ({ bench }) => {
  await bench.open(gcdLog());
  await bench.click("Compare");
  const buffer = Buffer.from(log("gcd.c", GCD, ["-xc", "--target=x86_64-linux-gnu", "-fno-omit-frame-pointer"]));
  await bench.page.getByLabel("Input of run B", { exact: true }).setInputFiles({ name: "b.log", mimeType: "text/plain", buffer });
  await bench.pane("compare").getByText(/before they part/).waitFor();
  await bench.settled();
  assert.match(await bench.text("changes"), /only in B/);
  assert.equal(await bench.page.locator("section[data-view=lanes]").count(), 0);
  await bench.click("Lanes");
  assert.equal(await bench.page.locator("section[data-view=lanes]").count(), 1);
}, "llc-22");
