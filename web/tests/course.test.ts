// Plays every page of every lesson, on a small laptop and on a phone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { readPage } from "./in_view.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests({ serviceWorkers: "block" });
const SIZES = [{ width: 1366, height: 650 }, { width: 390, height: 750 }];

const lessons = [...readFileSync("static/lessons/index.txt", "utf8").matchAll(/^\w+: (\S+)/gm)].map(([, file]) => {
  const text = readFileSync(`static/lessons/${file}`, "utf8");
  return { file, pages: text.match(/^== page/gm)!.length, questions: text.match(/^\? /gm)?.length ?? 0 };
});

/** Without the waits of a real click: `readPage` has found that one would reach the button. */
async function press(bench: Bench, selector: string): Promise<void> {
  await bench.page.locator(selector).dispatchEvent("click");
  await bench.settled();
}

for (const size of SIZES) {
  test(`each page's question, and what it names, are in view at ${size.width}x${size.height}`, async ({ bench }) => {
    await bench.page.setViewportSize(size);
    const faults = new Set<string>();
    let names = 0;
    await press(bench, ".shelf button >> nth=0");
    for (const [position, { file, pages, questions }] of lessons.entries()) {
      let answered = 0;
      for (let page = 1; page <= pages; page++) {
        const look = async () => {
          const reading = await readPage(bench);
          for (const what of reading.unseen) faults.add(`${file}, page ${page}: ${what}`);
          return reading;
        };
        assert.match(await bench.page.locator(".lesson-buttons").innerText(), new RegExp(`^\\s*Edit\\s+${page} of ${pages}\\b`), file);
        names += (await look()).names;
        // Each reason takes room. The file says which choice is right, and so comes last.
        const marks = choicesOf(file!, page);
        const order = [...marks.keys()].sort((a, b) => Number(marks[a] === "+") - Number(marks[b] === "+"));
        for (const choice of order) {
          await press(bench, `.lesson .answer >> nth=${choice}`);
          await look();
        }
        answered += await bench.page.locator(".lesson .result.good").count();
        if (page < pages) await press(bench, ".lesson-buttons .primary");
      }
      assert.equal(answered, questions, file);
      await press(bench, position + 1 < lessons.length ? ".ending .primary" : ".lesson-buttons button >> nth=-1");
    }
    assert.deepEqual([...faults], []);
    assert.ok(names > lessons.length * 3, `only ${names} names were looked for`);
    assert.equal(await bench.page.locator(".shelf .finished").count(), lessons.length);
  });
}

function choicesOf(file: string, page: number): string[] {
  const text = readFileSync(`static/lessons/${file}`, "utf8").split(/^== page/m)[page]!.split(/^== /m)[0]!;
  return text.split(/^\? /m)[1]?.match(/^[+-](?= )/gm) ?? [];
}

const FAR_APART = `title: Far apart

== input
input a
${"a = a + 1\n".repeat(60)}b = a + 2
return b

== page Far down
view: lanes

Look at \`b = a + 2\`.

? Is it in view?
+ Yes
- No

== page The end
`;

test("the check of a page finds what is scrolled away, cut off or covered", async ({ bench }) => {
  await bench.open(FAR_APART, { name: "far.txt" });
  const unseen = async () => (await readPage(bench)).unseen;
  assert.deepEqual(await readPage(bench), { unseen: [], names: 1 });

  await bench.page.locator(".picture-scroller").evaluate((scroller) => (scroller.scrollTop -= 400));
  assert.deepEqual(await unseen(), ["b = a + 2"]);
  await bench.click("Edit");
  await bench.press("<");
  assert.deepEqual(await unseen(), []);

  const question = bench.page.locator(".lesson .question");
  await question.evaluate((box) => (box.style.maxHeight = "40px"));
  assert.deepEqual(await unseen(), ["Yes", "No"]);
  await question.evaluate((box) => (box.style.maxHeight = ""));

  await bench.page.evaluate(() => {
    const cover = document.body.appendChild(document.createElement("div"));
    Object.assign(cover.style, { position: "fixed", inset: "auto 0 0 auto", width: "90px", height: "200px" });
  });
  assert.deepEqual(await unseen(), ["Show me"]);
});
