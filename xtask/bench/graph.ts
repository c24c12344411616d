// Usage: graph.ts BLOCKS RUNS. Draws one graph with iongraph-web and with the page, and prints the times.

import { buildSync } from "esbuild";
import type { Browser, Page } from "playwright-core";
import { newTab, openWorkbench, percentile, printFigures, timed, timedUpload } from "./browser.ts";

const [size = "100", runs = "1"] = process.argv.slice(2);
const PEER = ".tools/peers/node_modules/iongraph-web/dist";
const BODY = ["S_NOP 0", "S_NOP 1", "S_NOP 2", "S_NOP 3"];

interface Block {
  id: number;
  loopDepth: number;
  attributes: string[];
  successors: number[];
}

/** Nested branches and loops, in the form that iongraph needs: each loop has one block that jumps back. */
function structuredGraph(size: number): Block[] {
  const blocks: Block[] = [];
  let seed = 1;
  const below = (limit: number): number => (seed = (seed * 48271) % 2147483647) % limit;
  const add = (from: Block[], loopDepth: number, attributes: string[] = []): Block => {
    const block = { id: blocks.length, loopDepth, attributes, successors: [] };
    for (const predecessor of from) predecessor.successors.push(block.id);
    blocks.push(block);
    return block;
  };
  const grow = (from: Block, nesting: number): Block => {
    const depth = from.loopDepth;
    const inside = (first: Block): Block => (nesting < 3 && below(2) === 0 ? grow(first, nesting + 1) : first);
    if (below(3) > 0) return add([inside(add([from], depth)), inside(add([from], depth))], depth);
    const header = add([from], depth + 1, ["loopheader"]);
    add([inside(add([header], depth + 1))], depth + 1, ["backedge"]).successors.push(header.id);
    return add([header], depth);
  };
  for (let last = add([], 0); blocks.length < size; ) last = grow(last, 0);
  return blocks;
}

function lines({ successors: [first, second] }: Block): string[] {
  if (first === undefined) return [...BODY, "S_ENDPGM 0"];
  return [...BODY, second === undefined ? `S_BRANCH %bb.${first}` : `S_CBRANCH_EXECZ %bb.${second}, implicit $exec`];
}

function asMir(blocks: Block[]): string {
  const body = blocks.flatMap((block) => [`  bb.${block.id}:`, ...lines(block).map((line) => `    ${line}`)]);
  return ["# RUN: llc -mtriple=amdgcn -run-pass=none", "---", "name: graph", "body: |", ...body, "...", ""].join("\n");
}

function asIon(blocks: Block[]): object {
  let count = 0;
  const unused = { attributes: [], inputs: [], uses: [], memInputs: [], type: "None" };
  const converted = blocks.map((block) => ({
    ...block,
    ptr: block.id + 1,
    predecessors: blocks.filter((other) => other.successors.includes(block.id)).map((other) => other.id),
    instructions: lines(block).map((opcode) => ({ ...unused, opcode, id: count, ptr: ++count })),
  }));
  return { name: "graph", mir: { blocks: converted }, lir: { blocks: [] } };
}

async function timePeer(browser: Browser, blocks: Block[]): Promise<number> {
  const page = await newTab(browser);
  const bundle = buildSync({ entryPoints: [`${PEER}/index.js`], bundle: true, globalName: "ion", write: false });
  await page.setContent('<div id="viewport" style="position: fixed; inset: 0; overflow: hidden"></div>');
  await page.addStyleTag({ path: `${PEER}/style.css` });
  await page.addScriptTag({ content: `${bundle.outputFiles[0]?.text}` });
  const draw = (blocks: Block[]): Promise<number> =>
    page.evaluate(`new Promise((resolve) => {
      const [pass, viewport] = [${JSON.stringify(asIon(blocks))}, document.getElementById("viewport")];
      viewport.replaceChildren();
      const began = performance.now();
      new ion.Graph(viewport, pass);
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    })`);
  // The page has drawn its example by the time that it is timed.
  await draw(structuredGraph(4));
  const ms = await draw(blocks);
  await page.close();
  return ms;
}

/** From a text that is read, with the pane folded, as the peer starts from parsed data. */
async function timePane(browser: Browser, blocks: Block[], url: string): Promise<number> {
  const page = await openWorkbench(browser, url);
  // At a zoom that shows the code, as the peer does.
  const view = { layout: { open: [["blocks", false]] }, pictures: { cameras: { blocks: { zoom: 0.8 } } } };
  const link = { lanescope: 1, view, input: asMir(blocks) };
  await upload(page, JSON.stringify(link));
  const pane = page.locator('[data-view="blocks"]');
  const ms = await timed(page, "click", () => pane.getByRole("button", { name: "Blocks", expanded: false }).click());
  await pane.getByText("S_NOP 3").first().waitFor();
  await page.close();
  return ms;
}

async function timeWholePage(browser: Browser, blocks: Block[], url: string): Promise<number> {
  const page = await openWorkbench(browser, url);
  const ms = await upload(page, asMir(blocks));
  await page.close();
  return ms;
}

function upload(page: Page, text: string): Promise<number> {
  return timedUpload(page, { name: "graph", mimeType: "text/plain", buffer: Buffer.from(text) });
}

await printFigures(async (browser, url) => {
  const blocks = structuredGraph(Number(size));
  const subjects = [timePeer, timePane, timeWholePage].map((time) => ({ time, times: [] as number[] }));
  for (let run = 0; run < Number(runs); run++) {
    for (const { time, times } of subjects) times.push(await time(browser, blocks, url));
  }
  return subjects.map(({ times }) => percentile(times, 0.5));
});
