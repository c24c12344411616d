import assert from "node:assert/strict";
import { drawn, middle, scroller } from "./pictures.ts";
import { type Bench, pageTests } from "./support.ts";

const test = pageTests({ viewport: { width: 1366, height: 650 } });

async function slideK(bench: Bench, k: number): Promise<void> {
  const slider = bench.page.getByRole("slider", { name: "K", exact: true });
  await slider.fill(String(k));
  await slider.blur();
  await bench.settled();
}

test("the textbook's program opens on its graph, and K decides whether it spills", async ({ bench, fresh }) => {
  await bench.click("Colour a graph");
  assert.equal(await drawn(bench, "interference", "degree 6").count(), 1);
  assert.match(await bench.text("log"), /spilled/);
  await slideK(bench, 4);
  assert.doesNotMatch(await bench.text("log"), /spilled/);
  await bench.press("End");
  assert.match(await bench.text("changes"), /\+ +r1 = r1 - 1/);
  const other = await fresh(await bench.link());
  assert.equal(await other.page.getByRole("slider", { name: "K", exact: true }).inputValue(), "4");
  assert.equal(await other.number("step"), await bench.number("steps"));
  assert.match((await bench.save("interference", "SVG")).content.toString(), />r3&amp;keep</);
});

test("a program typed over the textbook's is coloured too", async ({ bench }) => {
  await bench.click("Colour a graph");
  await bench.pane("source").locator(".cm-content").click();
  await bench.press("Control+a", "Delete");
  await bench.page.keyboard.type("input a; b = a + 1; return a, b");
  await bench.settled();
  assert.equal(await bench.page.getByRole("slider", { name: "K", exact: true }).inputValue(), "3");
  assert.equal(await drawn(bench, "interference", "degree 1").count(), 2);
});

test("an edge selects the place where its ends are live, and Lanes shows it", async ({ bench }) => {
  await bench.open("input a\nb = a + 1\nreturn a, b", { name: "program.txt" });
  await bench.show("interference");
  const ends = await Promise.all([/^a$/, /^b$/].map((name) => middle(drawn(bench, "interference", name))));
  const [[ax, ay], [bx, by]] = ends as [[number, number], [number, number]];
  await bench.page.mouse.click((ax + bx) / 2, (ay + by) / 2);
  await bench.settled();
  assert.match(await bench.pane("interference").locator(".picture-note").innerText(), /b = a \+ 1 writes b while a is live/);
  await bench.show("lanes");
  assert.equal(await scroller(bench, "lanes").locator("tspan.chosen").first().textContent(), "b");
});

test("Compare puts a textbook's coalescer beside LLVM's, and says where values win", async ({ bench }) => {
  await bench.open("input a\nb = a\nc = a\nreturn a, b, c", { name: "program.txt" });
  await bench.click("Compare");
  assert.match(await bench.text("copies"), /Removes 1 of 2.*Removes 2 of 2.*Values beat interference/);
  await bench.click(/^Step/, bench.pane("copies").locator("tbody.apart"));
  assert.match(await bench.text("step"), /Did not join c = a.*Joined .* so c = \w is gone/);
  await bench.click("Compare");
  assert.equal(await bench.pane("copies").count(), 0);
});

test("Practice keeps a question until it is answered, and then takes the step", async ({ bench, fresh }) => {
  await bench.click("Colour a graph");
  await bench.click("Practice");
  await bench.click(/no choice/);
  const practice = bench.page.locator(".practice");
  assert.match(await practice.innerText(), /keep = r3 is next/);
  assert.equal(await bench.pane("log").count(), 0);
  await bench.click("No: they interfere");
  assert.match(await practice.innerText(), /keep = r3 is next[^]*No edge runs between the two/);
  assert.equal(await bench.number("step"), 1);
  await practice.getByRole("button", { name: /test fails/ }).dblclick({ delay: 150 });
  await bench.settled();
  assert.equal(await bench.number("step"), 2);
  assert.match(await practice.innerText(), /n = r1 is next[^]*0 of 1 right/);
  const other = await fresh(await bench.link());
  assert.match(await other.page.locator(".practice").innerText(), /n = r1 is next/);
});
