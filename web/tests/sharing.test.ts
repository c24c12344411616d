import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { chain, compiled, mir, yaml } from "./inputs.ts";
import { LANESCOPE, pageTests, run } from "./support.ts";

const test = pageTests();
const MARKUP = `<img src=x onerror=alert(1)><b id=injected>`;

test("a link holds the step, its part, the selection, the panes and a note", async ({ bench, fresh }) => {
  await bench.press("ArrowRight", "ArrowRight", "]");
  await bench.pane("step").locator(".lines button").first().click();
  await bench.click("Whole pass");
  await bench.click("Blocks");
  await bench.click("Share");
  await bench.page.getByRole("textbox", { name: "Note" }).fill("Look here");
  await bench.press("Escape");
  const other = await fresh(await bench.link());
  for (const pane of ["step", "changes"]) assert.equal(await other.text(pane), await bench.text(pane));
  assert.equal(await other.pane("step").locator(".part.open, .selection").count(), 2);
  assert.equal(await other.page.getByRole("button", { name: "Blocks", exact: true }).getAttribute("aria-expanded"), "false");
  assert.match(await other.page.locator(".banner.note").innerText(), /Look here/);

  await other.press("ArrowRight");
  await other.page.reload();
  await other.settled();
  assert.equal(await other.number("step"), 3, "a reload keeps what was done after the link");
});

// The page made this link. Never change it: links like it are in bug reports.
test("a link of format 1 opens with its view", async ({ site, fresh }) => {
  const old = await fresh(`${site.url}#${readFileSync("web/tests/links/1.txt", "utf8").trim()}`);
  assert.equal(await old.number("step"), 2);
  assert.equal(await old.pane("step").locator(".part.open, .selection").count(), 2);
  assert.equal(await old.page.getByRole("button", { name: "Blocks", exact: true }).getAttribute("aria-expanded"), "false");
  assert.equal(await old.page.getByRole("button", { name: "Whole pass" }).getAttribute("aria-pressed"), "true");
  assert.match(await old.page.locator(".banner.note").innerText(), /Look here/);
});

test("a link from the command line opens on its step", async ({ site, fresh }) => {
  const url = run(LANESCOPE, ["link", "static/example.mir", "--base", site.url, "--step", "4"]).trim();
  assert.equal(await (await fresh(url)).number("step"), 4);
});

test(
  "50 instructions of llc's output make a link under 2,000 characters, and a test that llc takes",
  async ({ bench, fresh }) => {
    await bench.open(compiled(8, "register-coalescer"));
    assert.ok((await bench.number("items")) >= 50);
    await bench.press("ArrowRight", "ArrowRight", "s");
    const url = await bench.page.getByRole("textbox", { name: "Link" }).inputValue();
    assert.ok(url.length < 2000, `${url.length} characters`);
    assert.equal(await (await fresh(url)).text("step"), await bench.text("step"));

    await bench.press("Escape", "e");
    const test = String((await bench.download(bench.page.getByRole("button", { name: "Download: Test" }))).content);
    const output = run("llc-22", [...(/RUN: llc (.*) %s/.exec(test)![1]!.split(" ")), "-x=mir", "-verify-machineinstrs"], test);
    await bench.press("Escape");
    await bench.click("Against llc");
    await bench.page.getByRole("textbox", { name: "Output of llc" }).fill(output);
    await bench.settled();
    assert.match(await bench.text("changes"), /the same as llc's/);
  },
  "llc-22",
);

test("a link that is too long for a comment comes as a file", async ({ bench, fresh, site }) => {
  const noise = Array.from({ length: 1_200 }, (_, n) => Math.imul(n * n + 1, 0x9e3779b1).toString(36)).join("");
  await bench.open(`${mir(chain(3))}# ${noise}\n`);
  await bench.press("End", "s");
  await bench.page.getByRole("textbox", { name: "Public address" }).fill("https://example.org/");
  await bench.page.getByRole("checkbox", { name: "The whole input" }).check();
  await bench.settled();
  assert.match(await bench.page.locator("dialog").innerText(), /too long for a GitHub comment/);
  const { name, content } = await bench.download(bench.page.getByRole("button", { name: "Download link file" }));
  const other = await fresh(site.url);
  await other.open(content, { name });
  assert.equal(await other.number("step"), 3);

  site.extra.set("0a1b.lanescope", String(content));
  assert.equal(await (await fresh(`${site.url}#open=0a1b`)).number("step"), 3);
});

test("a bad link says what is wrong, and leaves the work on screen", async ({ bench, site }) => {
  const url = await bench.link();
  const bomb = deflateSync(Buffer.alloc(80 << 20, " ")).toString("base64url");
  const cases = [[url.slice(0, -40), /cut off/], [url.replace("#1.", "#99."), /newer/], [`${site.url}#1.${bomb}`, /limit of \d+ MB/]] as const;
  for (const [bad, message] of cases) {
    await bench.page.goto(bad);
    await bench.page.getByRole("alert").getByText(message).waitFor();
    await bench.settled("error");
    assert.equal(await bench.number("items"), 17);
  }
});

test("a link to a step that is gone opens on the nearest, and says so", async ({ site, fresh }) => {
  const link = { input: mir(chain(3)), step: { pass: "register-coalescer", inst: 999, position: 1 } };
  const other = await fresh(`${site.url}#1.${deflateSync(JSON.stringify(link)).toString("base64url")}`);
  assert.equal(await other.number("step"), 2);
  assert.match(await other.page.getByRole("alert").innerText(), /nearest/);
});

test("markup in a name or a note stays text, in the page and in exports", async ({ bench, fresh }) => {
  await bench.open(`# ${MARKUP}\n${yaml(chain(1), `'${MARKUP}'`)}`, { name: `${MARKUP}.mir` });
  await bench.press("ArrowRight", "s");
  await bench.page.getByRole("textbox", { name: "Note" }).fill(MARKUP);
  await bench.press("Escape");
  const other = await fresh(await bench.link());
  assert.equal(await other.page.locator(".banner.note p").innerText(), MARKUP);
  assert.equal(await other.page.getByRole("combobox", { name: "Function" }).inputValue(), MARKUP);
  for (const { page } of [bench, other]) assert.equal(await page.locator("#injected").count(), 0);

  await other.press("e");
  const report = String((await other.download(other.page.getByRole("button", { name: "Download: Bug report" }))).content);
  assert.ok(report.includes(MARKUP) && !report.replace(/^```\w+\n.*?^```$/gms, "").includes("<img"));
  assert.match(report, /```diff.*^- .*COPY.*\[Open this step/ms);
});

test("a pane of text exports as PNG", async ({ bench }) => {
  const { name, content } = await bench.save("step", "PNG");
  assert.equal(name, "fibonacci-step-0-step.png");
  assert.equal(String(content.subarray(1, 4)), "PNG");
});
