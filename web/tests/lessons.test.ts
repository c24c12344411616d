// The player, and lessons of your own.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { Bench, LANESCOPE, pageTests, run } from "./support.ts";

const test = pageTests({ viewport: { width: 1366, height: 650 }, serviceWorkers: "block" });

const LESSON = `title: One <b>copy</b>

== input
input a
b = a
c = b + 1
return a, c

== page Before
view: lanes

A live range starts at slot {{slot b = a}}.

== page Asked

? Can \`a\` and \`b\` share a register?
- No => outcome has refused
! They hold the same value.
+ Yes => outcome has joined

== page Asked again
step: 1
view: interference, lanes

? Is the copy gone?
+ It is
- It is not

== page After
claim: code lacks b = a

One register holds both.
`;

const openLesson = (bench: Bench, text = LESSON) => bench.open(text, { name: "copy.txt" });
const title = (bench: Bench) => bench.page.locator(".page-title").innerText();
const result = (bench: Bench) => bench.pane("lesson").getByRole("status").innerText();
const openPanes = (bench: Bench) => bench.page.locator(".pane").evaluateAll((all) => all.map((pane) => pane.getAttribute("data-view")));
const lessonLine = (bench: Bench, hasText: string) => bench.pane("lesson-text").locator(".cm-line", { hasText });

async function reload(bench: Bench): Promise<void> {
  await bench.page.reload();
  await bench.settled();
}

async function append(bench: Bench, line: string, typed: string): Promise<void> {
  await lessonLine(bench, line).click();
  await bench.page.keyboard.press("End");
  await bench.page.keyboard.insertText(typed);
  await bench.settled();
}

async function paste(bench: Bench, text: string): Promise<void> {
  await bench.page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await bench.press("Control+v");
}

test("a wrong choice says why and keeps the question, and nothing tells the answer before it is given", async ({ bench }) => {
  await openLesson(bench, `\ufeff${LESSON.replaceAll("\n", "\r\n")}`);
  assert.match(await bench.text("lesson"), /One <b>copy<\/b>.*starts at slot \d+r/s);
  await bench.click("Next");
  assert.deepEqual(await openPanes(bench), ["lanes", "lesson"]);
  assert.equal(await bench.pane("offsets").count(), 0);
  const hints = async () => [/joined/.test(await bench.text("step")), await bench.pane("log").count(), (await bench.page.getAttribute(".strip .changed", "d")) !== ""];
  assert.deepEqual(await hints(), [false, 0, false]);

  await bench.click("No");
  await reload(bench);
  assert.deepEqual([await title(bench), await result(bench)], ["Asked", "✕ Not quite. They hold the same value."]);
  await bench.click("Yes");
  assert.match(await result(bench), /^✓ Right/);
  assert.deepEqual(await hints(), [false, 0, false], "the next page asks too");
  await bench.click("Next");
  assert.deepEqual([await title(bench), await bench.number("step")], ["Asked again", 1]);
  assert.deepEqual(await openPanes(bench), ["lanes", "interference", "lesson"]);
  await bench.click("Show me");
  assert.match(await bench.text("lesson"), /Is the copy gone\? It is/);
  await bench.press("Home");
  assert.deepEqual(await hints(), [true, 1, true]);
});

test("a double click turns one page and gives one answer", async ({ bench }) => {
  await openLesson(bench);
  const twice = async (name: string) => {
    await bench.page.getByRole("button", { name, exact: true }).hover();
    // The page has changed under the pointer before the second click comes.
    for (const clickCount of [1, 2]) {
      await bench.page.mouse.down({ clickCount });
      await bench.page.mouse.up({ clickCount });
      await bench.settled();
    }
  };
  await twice("Next");
  assert.equal(await title(bench), "Asked");
  await twice("Yes");
  await twice("Next");
  assert.deepEqual([await title(bench), await result(bench)], ["Asked again", ""]);
});

test("the keyboard reads a lesson, a term shows its meaning, and axe finds nothing serious", async ({ bench }) => {
  await openLesson(bench);
  await bench.page.evaluate(axe.source);
  const audit = async () => {
    const { violations } = await bench.page.evaluate<axe.AxeResults>("axe.run()");
    assert.deepEqual(violations.filter(({ impact }) => impact === "serious" || impact === "critical").flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)), []);
  };
  const focused = () => bench.page.locator(":focus").innerText();
  assert.equal(await focused(), "Before");
  await bench.press("Tab", "Enter");
  assert.match(await bench.page.locator("dialog dt").innerText(), /^live range$/i);
  await audit();
  await bench.click("All terms");
  assert.ok((await bench.page.locator("dialog dt").count()) > 20);
  await bench.press("Escape");
  assert.deepEqual([await title(bench), await focused()], ["Before", "live range"]);

  await bench.page.getByRole("button", { name: "Next", exact: true }).focus();
  await bench.press("Enter", "Enter");
  assert.equal(await focused(), "Asked");
  await bench.click("No");
  await bench.click("Edit");
  await audit();
  await bench.press(">", ">", "<");
  assert.equal(await title(bench), "Asked again");
});

test("progress outlasts an edit and a reload, and Learn marks it from inside a lesson", async ({ bench, site }) => {
  const entries = bench.pane("guide").locator(".shelf li");
  const [first, second] = await entries.locator("button").allInnerTexts();
  await bench.click(first!);
  await bench.press(">");
  const page = await title(bench);
  await (await bench.show("source")).locator(".cm-content").click();
  await bench.page.keyboard.press("Control+End");
  await bench.press("Enter", "Escape");
  await reload(bench);
  assert.equal(await title(bench), page);
  await bench.click("Reset page");

  await bench.click("Learn");
  assert.match(await entries.first().innerText(), /On page 2/);
  await bench.click("Back to the lesson");
  assert.equal(await title(bench), page);

  const later = new Bench(await bench.page.context().newPage());
  await later.visit(site.url);
  await later.click("Glossary");
  assert.ok((await later.page.locator("dialog dt").count()) > 20);
  await later.press("Escape");
  await later.click(first!, later.pane("guide").locator("ol"));
  assert.equal(await title(later), page);
  while (!(await later.page.locator(".ending").count())) await later.press(">");
  await later.click(`Next lesson: ${second}`);
  await later.click("Learn");
  assert.match(await later.pane("guide").locator(".shelf li").first().innerText(), /Finished/);
});

test("an author sees the page under the cursor and each mistake at its line, and loses no text", async ({ bench, site }) => {
  await paste(bench, LESSON);
  await bench.click("Edit");
  await append(bench, "One register holds both.", " Typed.");
  assert.match(await bench.text("lesson"), /After.*holds both\. Typed\./s);
  await lessonLine(bench, "== page Before").click();
  await bench.settled();
  assert.equal(await title(bench), "Before");
  assert.match(await bench.text("lesson-text"), /No mistakes/);

  await append(bench, "- No =>", " or not\nstray");
  await append(bench, "+ Yes =>", "x");
  assert.match(await bench.pane("lesson-text").locator(".problem.error").last().innerText(), /^20:\d+ error: this claim is false.*joined/s);
  await lessonLine(bench, "title:").click();
  await bench.page.keyboard.press("End");
  await paste(bench, " pasted");
  await bench.page.keyboard.insertText("!");
  await reload(bench);

  const later = new Bench(await bench.page.context().newPage());
  await later.visit(site.url);
  assert.equal(await later.page.locator(".recent li").count(), 1);
  await bench.press("<");
  const edited = LESSON.replace("both.", "both. Typed.").replace("refused", "refused or not\nstray").replace("joined", "joinedx").replace("</b>", "</b> pasted!");
  const { name, content } = await bench.download(bench.page.getByRole("button", { name: "Download" }));
  assert.deepEqual([name, String(content)], ["one-b-copy-b-pasted.txt", edited]);
  await later.click("Continue your last");
  assert.equal(String((await later.download(later.page.getByRole("button", { name: "Download" }))).content), edited);
});

test("the starter has no mistakes, a dropped file with one opens on it, and two lessons on one input are both kept", async ({ bench }) => {
  await bench.click("Write a lesson");
  assert.match(await bench.text("lesson-text"), /No mistakes/);
  await openLesson(bench);
  const transfer = await bench.page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "wrong.txt"));
    return transfer;
  }, LESSON.replace("view: lanes", "view: lane"));
  await bench.page.dispatchEvent("main", "drop", { dataTransfer: transfer });
  await bench.settled();
  assert.match(await bench.pane("lesson-text").locator(".problem").innerText(), /^10:7 error/);
  await openLesson(bench, "title: Only a title");
  assert.match(await bench.text("lesson"), /no page to show/);
  await bench.click("Learn");
  assert.equal(await bench.page.locator(".recent li").count(), 3);
});

test("a link and an HTML file keep the lesson and its page, whatever becomes of our lessons", async ({ bench, site, fresh, t }) => {
  await bench.pane("guide").locator(".shelf button").first().click();
  await bench.settled();
  await bench.press(">", ">");
  await bench.click("Edit");
  const [page, url] = [await bench.text("lesson"), await bench.link()];
  await bench.click("Share");
  const html = await bench.download(bench.page.getByRole("button", { name: "Download HTML" }));
  const folder = mkdtempSync(join(tmpdir(), "lanescope-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, html.name), html.content);

  const release = /"(\w+)\/page\.js"/.exec(await (await fetch(site.url)).text())![1];
  const file = /^lesson: (\S+)/m.exec(readFileSync("static/lessons/index.txt", "utf8"))![1];
  site.extra.set(`${release}/lessons/${file}`, LESSON);
  for (const address of [url, pathToFileURL(join(folder, html.name)).href]) {
    const student = await fresh(address);
    assert.equal(await student.text("lesson"), page);
    assert.equal(await student.pane("lesson-text").count(), 0);
    await student.click("Back");
    await reload(student);
    assert.match(await student.text("lesson"), /2 of \d/);
  }
});

test("Share names a lesson's mistakes, and can start it from the first page", async ({ bench, fresh }) => {
  await openLesson(bench, LESSON.replace("view: lanes", "view: lane"));
  await bench.click("Next");
  await bench.click("Share");
  assert.match(await bench.page.locator("dialog").innerText(), /has 1 mistake/);
  await bench.page.getByRole("checkbox", { name: /first page/ }).check();
  await bench.settled();
  const url = await bench.page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  assert.equal(await title(await fresh(url)), "Before");
});

test("a link from the command line plays a lesson", async ({ site, fresh }) => {
  const student = await fresh(run(LANESCOPE, ["link", "-", "--base", site.url], LESSON).trim());
  assert.deepEqual([await title(student), await student.number("items")], ["Before", 4]);
  assert.match(student.page.url(), /#1\./);
  await student.click("Next");
  await reload(student);
  assert.equal(await title(student), "Asked");
});

// The page made this link. Never change it: links like it are in course notes.
test("a link of format 1 with a lesson opens on its page", async ({ site, fresh }) => {
  const student = await fresh(`${site.url}#${readFileSync("web/tests/links/1-lesson.txt", "utf8").trim()}`);
  assert.deepEqual([await title(student), await student.number("step")], ["The answer", 1]);
  await student.click("Back");
  await student.click("Yes");
  assert.match(await result(student), /Right/);
});

test("a tab that an earlier release left in a lesson goes on in it", async ({ bench }) => {
  const file = /^lesson: (\S+)/m.exec(readFileSync("static/lessons/index.txt", "utf8"))![1];
  for (const origin of ["Unsaved", "Own"]) {
    const opening = { setup: { text: "", flags: "" }, goal: { Step: 0 }, look: {}, note: "", llc_output: "" };
    const visit = { label: { id: origin, origin }, text: "input mine\nreturn mine\n", session: { version: 1, opening, lesson: [file, 1] } };
    await bench.page.evaluate(([key, json]) => {
      sessionStorage.setItem(`lanescope visit ${key}`, json!);
      history.pushState(key, "");
      dispatchEvent(new PopStateEvent("popstate"));
    }, [origin, JSON.stringify(visit)]);
    await bench.settled();
    assert.match(await bench.text("lesson"), /2 of \d/);
    assert.equal(/return mine/.test(await bench.text("source")), origin === "Own");
  }
});
