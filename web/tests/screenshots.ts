// Makes the pictures of the README and the guide from the built site: `npm run screenshots`.

import { FAR_BRANCH, UNDEFINED_LANE } from "./inputs.ts";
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

try {
  await shoot("workbench", "light", (bench) => bench.press("ArrowRight", "ArrowRight", "ArrowRight"));
  await shoot("offsets", "dark", async (bench) => {
    await bench.open(FAR_BRANCH);
    await bench.page.getByRole("slider", { name: "Branch bits" }).fill("6");
    await bench.settled();
    await bench.page.getByRole("slider", { name: "Branch bits" }).blur();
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
