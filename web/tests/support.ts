// A server for the built site, a browser, and the few moves that every test makes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { type TestContext, after, test } from "node:test";
import { type Browser, type BrowserContextOptions, type Locator, type Page, chromium } from "playwright-core";

export const SITE = process.env.LANESCOPE_SITE ?? "dist";
export const LANESCOPE = process.env.LANESCOPE ?? "target/debug/lanescope";

export const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export function findProgram(name: string): string | undefined {
  return process.env.PATH?.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
}

export interface Site {
  /** Below a sub-path, since the site must work from any. */
  url: string;
  /** Served in place of the site's files, by path. */
  extra: Map<string, string | Buffer>;
  close(): void;
}

export async function serve(): Promise<Site> {
  const prefix = "/some/course/";
  const extra = new Map<string, string | Buffer>();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const path = pathname.slice(prefix.length) || "index.html";
    const body = extra.get(path) ?? (await readFile(join(SITE, path)).catch(() => undefined));
    if (body === undefined || !pathname.startsWith(prefix)) return void response.writeHead(404).end();
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    // As `lanescope open` serves it, so that the browser's own cache hides nothing.
    response.writeHead(200, { "Content-Type": type, "Cache-Control": "no-store" }).end(body);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => void server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`, extra, close };
}

export function launch(args: string[] = []): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium");
  assert.ok(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args });
}

/** One page of the site, with the moves and readings that tests share. */
export class Bench {
  /** Uncaught errors, and whatever the content security policy refused. */
  readonly complaints: string[] = [];

  constructor(readonly page: Page) {
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on("console", (message) => /Content Security/.test(message.text()) && this.complaints.push(message.text()));
  }

  async visit(url: string, state = "ready"): Promise<this> {
    await this.page.goto(url);
    await this.settled(state);
    return this;
  }

  async settled(state = "ready"): Promise<void> {
    const root = await this.page.waitForSelector("#app:not([data-state=busy])", { state: "attached" });
    const reached = await root.getAttribute("data-state");
    if (reached === state) return;
    assert.fail(`${reached}, not ${state}: ${await this.page.locator("[role=alert], .status .bad").allTextContents()}`);
  }

  async open(content: string | Buffer, { name = "input.mir", state = "ready" } = {}): Promise<void> {
    await this.page.setInputFiles("input[type=file]", { name, mimeType: "text/plain", buffer: Buffer.from(content) });
    await this.settled(state);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settled();
    }
  }

  async click(name: string | RegExp, within: Page | Locator = this.page): Promise<void> {
    await within.getByRole("button", { name, exact: true }).first().click();
    await this.settled();
  }

  /** Runs the first entry of the palette that `words` find. */
  async command(words: string): Promise<void> {
    await this.press("Control+k");
    await this.page.keyboard.type(words);
    await this.press("Enter");
  }

  async number(name: "step" | "steps" | "items"): Promise<number> {
    return Number(await this.page.getAttribute("#app", `data-${name}`));
  }

  pane(name: string): Locator {
    return this.page.locator(`[data-view=${name}]`);
  }

  /** Opens a pane by its tab, unless it is open. */
  async show(name: string): Promise<Locator> {
    const tab = this.page.locator(`.tab[data-view=${name}]`);
    if (await tab.count()) await this.click(/./, tab);
    return this.pane(name);
  }

  /** Saves a pane through its menu. */
  async save(pane: string, format: "SVG" | "PNG"): Promise<{ name: string; content: Buffer }> {
    await this.click(/^More for/, await this.show(pane));
    return this.download(this.pane(pane).getByRole("button", { name: new RegExp(`^Save .* as ${format}$`) }));
  }

  async text(pane: string): Promise<string> {
    return (await (await this.show(pane)).textContent()) ?? "";
  }

  /** The share link, with the dialog closed again. */
  async link(): Promise<string> {
    await this.click("Share");
    const url = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.press("Escape");
    return url;
  }

  async download(button: Locator): Promise<{ name: string; content: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
  }
}

export interface Fixture {
  bench: Bench;
  site: Site;
  t: TestContext;
  /** Opens `url` in another browser profile, which shares nothing with the first. */
  fresh(url: string, state?: string): Promise<Bench>;
}

let browser: Promise<Browser> | undefined;

/** Call once in each test file. Each test starts on the example, in a profile of its own. */
export function pageTests(options: BrowserContextOptions = {}) {
  after(async () => (await browser)?.close());
  return (name: string, body: (fixture: Fixture) => Promise<void>, needs?: string): void => {
    const isMissing = needs !== undefined && findProgram(needs) === undefined;
    const skip = isMissing && process.env.CI !== "true" && `needs ${needs}`;
    void test(name, { skip }, async (t) => {
      assert.ok(!isMissing, `CI must have ${needs}`);
      const site = await serve();
      const benches: Bench[] = [];
      const fresh = async (url: string, state?: string) => {
        const defaults = { viewport: { width: 1366, height: 768 }, permissions: ["clipboard-read", "clipboard-write"] };
        const context = await (await (browser ??= launch())).newContext({ ...defaults, ...options });
        context.setDefaultTimeout(90_000);
        const bench = new Bench(await context.newPage());
        benches.push(bench);
        return bench.visit(url, state);
      };
      try {
        await body({ bench: await fresh(site.url), site, t, fresh });
        assert.deepEqual(benches.flatMap((bench) => bench.complaints), []);
      } finally {
        for (const bench of benches) await bench.page.context().close();
        site.close();
      }
    });
  };
}

export function run(program: string, words: string[], input = ""): string {
  return execFileSync(program, words, { input, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}
