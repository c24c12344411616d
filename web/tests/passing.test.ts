// What a link holds, where it points, and how it gets to its reader.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { chain, mir } from "./inputs.ts";
import { type Bench, LANESCOPE, SITE, pageTests } from "./support.ts";

const test = pageTests();
const LOG = readFileSync("core/tests/it/links/two-functions.log", "utf8");
const SECRET = /secret|424242/;

const button = (bench: Bench, name: string) => bench.page.getByRole("button", { name, exact: true });
const shownLink = (bench: Bench) => bench.page.getByRole("textbox", { name: "Link" }).inputValue();
const dialog = async (bench: Bench) => (await bench.page.locator("dialog").textContent()) ?? "";
const part = (bench: Bench, title: string) => bench.page.locator(`dialog [data-part="${title}"]`).textContent();

async function linkFile(bench: Bench): Promise<{ input: string; flags: string; view: { llc: string } }> {
  return JSON.parse(String((await bench.download(button(bench, "Download link file"))).content));
}

async function paste(bench: Bench, text: string): Promise<void> {
  await bench.page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await bench.press("Control+v");
}

test("Share and the bug report hold one function, and show exactly what they hold", async ({ bench, fresh }) => {
  const log = LOG.replace("COPY %0:vgpr_32", "$&, debug-location !7; /home/secret/a.cl:3:7");
  await bench.open(log);
  await bench.click("Against llc");
  await bench.page.getByRole("textbox", { name: "Output of llc" }).fill(log);
  await bench.click(/^Next step/);
  await bench.click("Share");
  const { input, flags, view } = await linkFile(bench);
  assert.deepEqual([await part(bench, "Input"), await part(bench, "Output of llc"), await part(bench, "Flags")], [input, view.llc, flags]);
  assert.doesNotMatch(input + view.llc, SECRET);
  await bench.page.getByRole("checkbox", { name: "The whole input" }).check();
  await bench.settled();
  assert.deepEqual([await part(bench, "Input"), (await linkFile(bench)).input], [log, log]);

  await bench.press("Escape");
  await bench.click("Export");
  assert.equal(await part(bench, "Input"), input);
  const report = String((await bench.download(button(bench, "Download: Bug report"))).content);
  assert.doesNotMatch(report.replace(/#1\..*/, ""), SECRET);
  const reader = await fresh(/<(http.*)>/.exec(report)![1]!);
  assert.equal(await reader.text("step"), await bench.text("step"));
  await reader.click("Share");
  await reader.page.getByRole("checkbox", { name: "The whole input" }).check();
  await reader.settled();
  assert.doesNotMatch((await part(reader, "Input"))! + (await part(reader, "Output of llc")), SECRET);
});

test("Share says that a link is local, until a public address is set, once", async ({ bench }) => {
  await bench.click("Share");
  assert.match(await dialog(bench), /link is local.*HTML file/);
  const field = bench.page.getByRole("textbox", { name: "Public address" });
  await field.fill("example.org");
  await bench.press("Enter");
  assert.match(await dialog(bench), /not a web address.*link is local/);
  await field.fill("https://example.org/lanescope/");
  await bench.press("Enter");
  assert.doesNotMatch(await dialog(bench), /local/);
  await bench.page.reload();
  await bench.settled();
  assert.match(await bench.link(), /^https:\/\/example\.org\/lanescope\/#1\./);
});

test("`lanescope open` gives the page the public address of its environment", async ({ fresh, t }) => {
  const env = { ...process.env, LANESCOPE_URL: "https://example.org/?a&b" };
  const server = spawn(LANESCOPE, ["open", "--no-browser", "--port=0", "--site", SITE], { env });
  t.after(() => server.kill());
  const bench = await fresh(String((await once(server.stdout, "data"))[0]).trim());
  await bench.page.evaluate(() => void (document.cookie = "name=Zoë"));
  await bench.page.reload();
  await bench.settled();
  assert.match(await bench.link(), /^https:\/\/example\.org\/\?a&b#1\./);
});

test("a link opens from a message, and from a bug report", async ({ bench, fresh }) => {
  await bench.open(mir(chain(3)));
  await bench.press("End", "e");
  const report = String((await bench.download(button(bench, "Download: Bug report"))).content);
  await bench.press("Escape");
  const url = await bench.link();
  const reader = await fresh(`${url}%20Thanks`);
  assert.equal(await reader.number("step"), 3);
  for (const message of [report, `> See <${url.replace(/.{70}/g, "$&\n> ")}>\n> Thanks`, `[This](${url})`]) {
    await reader.open(`# From ${url}\n${mir(chain(5))}`);
    assert.equal(await reader.number("steps"), 5, "code with a link in a comment is code");
    await paste(reader, message);
    assert.deepEqual([await reader.number("step"), await reader.number("steps")], [3, 3], message);
  }
});

test("a link that names a missing function says so", async ({ site, fresh }) => {
  const link = { input: mir(chain(3)), function: "gone", step: { pass: "register-coalescer", inst: 2 } };
  const reader = await fresh(`${site.url}#1.${deflateSync(JSON.stringify(link)).toString("base64url")}`);
  assert.match(await reader.page.getByRole("alert").innerText(), /no function “gone”/);
  assert.equal(await reader.number("step"), 0);
});

test("copying starts within the click, as Safari demands", async ({ bench }) => {
  await bench.page.evaluate(`for (const name of ["write", "writeText"]) {
    const write = navigator.clipboard[name].bind(navigator.clipboard);
    navigator.clipboard[name] = (data) => window.event?.type === "click" ? write(data) : Promise.reject(new Error("late"));
  }`);
  const copied = () => bench.page.evaluate(() => navigator.clipboard.readText());
  await bench.press("ArrowRight", "e");
  await bench.click("Copy: Bug report");
  assert.match(await dialog(bench), /Copied\./);
  assert.match(await copied(), /step 1 of/);
  await bench.press("Escape", "s");
  await bench.click("Copy link");
  assert.equal(await copied(), await shownLink(bench));
});

test("a PNG has no more pixels than Safari's canvas holds", async ({ bench }) => {
  await bench.page.setViewportSize({ width: 3840, height: 2160 });
  await bench.open(mir(chain(150)));
  await bench.click("Maximise Lanes");
  const save = async (format: "SVG" | "PNG") => (await bench.save("lanes", format)).content;
  const [, width, height] = /width="([\d.]+)" height="([\d.]+)"/.exec(String(await save("SVG")))!.map(Number);
  assert.ok(4 * width! * height! > 4096 ** 2, `${width} by ${height} is too small to tell`);
  const png = await save("PNG");
  const pixels = png.readUInt32BE(16) * png.readUInt32BE(20);
  assert.ok(pixels <= 4096 ** 2 && pixels > 4000 ** 2, `${pixels} pixels`);
});
