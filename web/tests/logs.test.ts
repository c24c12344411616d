// Logs too large to edit, and inputs too large for the browser.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { Bench, launch, pageTests } from "./support.ts";

const test = pageTests();

function dump(name: string, pass: string, value: number): string {
  return `# *** IR Dump After ${pass} (${pass}) ***:
# Machine code for function ${name}: NoPHIs, TracksLiveness, NoVRegs

bb.0:
  $eax = MOV32ri ${value}
  RET64 $eax

# End machine code for function ${name}.

`;
}

const FILLER_LINES = 90_000;
const dumps = (name: string) => dump(name, "first", 1) + dump(name, "second", name === "f" ? 2 : 777);
/** 18 MB, with `g` at the far end. */
const LOG = `${dumps("f")}*** IR Dump After verify ***\n${`; ${"é".padEnd(200, "x")}\n`.repeat(FILLER_LINES)}${dumps("g")}`;

/** From the disk, since sending this much through the browser's driver is slow. */
async function openFile(t: TestContext, bench: Bench, text: string, state = "ready"): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "lanescope-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "large.log");
  writeFileSync(file, text);
  await bench.page.setInputFiles("input[type=file]", file);
  await bench.settled(state);
  return file;
}

test("a large log is read once, shown in parts, and kept when its file changes", async ({ bench, t }) => {
  const file = await openFile(t, bench, LOG);
  writeFileSync(file, "the next compile");
  const showSource = async () => {
    await bench.command("Search the source");
    await bench.press("Escape", "Escape");
  };
  await showSource();
  assert.match(await bench.text("source"), /A log of 18 MB is read-only/);
  const [worker] = bench.page.workers();
  await worker!.evaluate("globalThis.FileReaderSync = undefined");
  await bench.page.getByRole("combobox", { name: "Function" }).selectOption("g");
  await bench.settled();
  await bench.page.getByText("Checks pass").waitFor();
  assert.deepEqual(bench.page.workers(), [worker]);
  await bench.page.locator(".status").click();
  await bench.press("End");
  await bench.pane("source").getByText("777").waitFor();
  const line = LOG.slice(0, LOG.indexOf("777")).split("\n").length;
  await bench.pane("source").getByText("777").click();
  await bench.settled();
  assert.match(await bench.page.locator(".selection").innerText(), /MOV32ri 777/);
  await bench.pane("source").locator(".cm-gutterElement", { hasText: String(line) }).waitFor();
  await bench.page.keyboard.type("typed");
  assert.doesNotMatch(await bench.text("source"), /typed/);

  await bench.page.reload();
  await bench.settled();
  assert.equal(await bench.page.title(), "g · lanescope");
  await bench.click("Share");
  assert.doesNotMatch(await bench.page.locator("[data-part=Input]").innerText(), /function f/);
});

test("running out of memory is called that, and the input can be saved", async ({ site, t }) => {
  // 32 MiB.
  const browser = await launch(["--js-flags=--wasm-max-mem-pages=512"]);
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  const bench = await new Bench(page).visit(site.url);
  for (const text of [LOG + LOG, "S_NOP 0\n".repeat(1_000_000)]) {
    await openFile(t, bench, text, "error");
    const alert = await bench.page.getByRole("alert").innerText();
    assert.match(alert, /ran out of memory/);
    assert.doesNotMatch(alert, /bug/);
    const { content } = await bench.download(bench.page.getByRole("button", { name: "Download the input" }));
    assert.ok(content.toString() === text);
  }
});
