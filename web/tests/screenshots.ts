// Makes the pictures of the README and the guide from the built site: `npm run screenshots`.
// It needs `clang-22` and `llc-22`.

import { UNDEFINED_LANE } from "./inputs.ts";
import { program } from "./programs.ts";
import { Bench, launch, serve } from "./support.ts";

const site = await serve();
const browser = await launch();

async function shoot(name: string, colorScheme: "light" | "dark", pose: (bench: Bench) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, colorScheme });
  await pose(await new Bench(page).visit(site.url));
  await page.locator(".status").getByRole("button", { name: /Checks pass|fails/ }).waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: `docs/images/${name}.png` });
  await page.close();
}

async function goOnTo(bench: Bench, headline: RegExp): Promise<void> {
  while (!headline.test(await bench.pane("step").locator(".headline").innerText())) {
    const step = await bench.number("step");
    await bench.press("ArrowRight");
    if ((await bench.number("step")) === step) throw new Error(`No headline matches ${headline}.`);
  }
}

try {
  await shoot("workbench", "light", async (bench) => {
    await bench.open(program("pack", "amdgcn", "register-coalescer"), { name: "pack.mir" });
    await bench.click(/^refused/, bench.pane("log"));
    await goOnTo(bench, /\.sub\d.*would overwrite/);
  });
  await shoot("registers", "light", async (bench) => {
    await bench.open(program("pack", "x86_64", "greedy"), { name: "pack.mir" });
    await bench.click(/^split/, bench.pane("log"));
    await goOnTo(bench, /around a region/);
    await bench.click("More for Register file");
    await bench.click("Show Blocks too");
  });
  await shoot("offsets", "dark", async (bench) => {
    await bench.open(program("pack", "aarch64", "branch-relaxation", "-aarch64-bcc-offset-bits=6"), { name: "pack.mir" });
    await bench.press("ArrowRight", "ArrowRight", "ArrowRight");
  });
  await shoot("compare", "light", async (bench) => {
    await bench.open(UNDEFINED_LANE);
    await bench.command("switch on undef-lane-chain");
    await bench.click("Compare");
  });
  await shoot("interference", "light", async (bench) => {
    await bench.click("Colour a graph");
    await bench.press("ArrowRight", "ArrowRight");
  });
} finally {
  await browser.close();
  site.close();
}
