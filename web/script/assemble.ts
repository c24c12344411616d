// Trunk's last stage: bundles the scripts and styles, and moves every asset into a folder named by
// their hash. A page names one such folder, so no cache can give it parts of two releases.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { type BuildOptions, buildSync } from "esbuild";
import { standaloneTemplate, withAddress } from "./template.ts";

const site = process.env.TRUNK_STAGING_DIR;
if (site === undefined) throw new Error("Trunk runs this script: use `cargo xtask dist`.");
const staged = (...path: string[]): string => join(site, ...path);

const TEMPLATE = "standalone.html";
/** Classic scripts have no `import.meta`. */
const CLASSIC = { "import.meta.url": "self.location.href" };

function bundled(entry: string, options: BuildOptions = {}): string {
  const { outputFiles } = buildSync({ ...options, entryPoints: [entry], bundle: true, minify: true, write: false });
  return outputFiles.map((file) => file.text).join("");
}

function bundle(entry: string, name: string, options: BuildOptions = {}): void {
  writeFileSync(staged(name), bundled(entry, { ...options, outfile: name }));
}

function assetPaths(): string[] {
  return readdirSync(staged(), { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(staged(path)).isFile() && path !== "index.html")
    .map((path) => path.replaceAll(sep, "/"))
    .sort();
}

if (process.env.TRUNK_PROFILE === "release") {
  const { compacted } = await import("./compact.ts");
  for (const name of ["page_bg.wasm", "worker_bg.wasm"]) {
    writeFileSync(staged(name), compacted(readFileSync(staged(name)), process.env.LANESCOPE_NAMES !== undefined));
  }
}

bundle("static/styles/page.css", "page.css");
bundle("web/script/page.ts", "page.js", {
  format: "esm",
  // wasm-bindgen lists the glue once for each function that it imports directly.
  logOverride: { "duplicate-object-key": "silent" },
  alias: { "lanescope-wasm": staged("page.js"), "lanescope-glue": resolve("web/script/glue.ts") },
});
bundle("web/script/workers/engine.ts", "worker.js", {
  alias: { "lanescope-wasm": staged("worker.js"), "lanescope-assets": resolve("web/script/assets.ts") },
  define: CLASSIC,
});

const source = withAddress(readFileSync(staged("index.html"), "utf8").replaceAll("\r", ""), process.env.LANESCOPE_URL ?? "");
const loader = bundled("web/script/standalone.ts", { define: CLASSIC }).trim();
writeFileSync(staged(TEMPLATE), standaloneTemplate(source, loader, [...assetPaths(), TEMPLATE]));

const files = assetPaths();
const hash = createHash("sha256").update(source);
for (const path of files) hash.update(path).update(readFileSync(staged(path)));
const release = hash.digest("hex").slice(0, 12);

const assets = readdirSync(site).filter((name) => name !== "index.html");
mkdirSync(staged(release));
for (const name of assets) renameSync(staged(name), staged(release, name));
const page = source.replaceAll('"RELEASE/', `"${release}/`);
writeFileSync(staged("index.html"), page);

const shell = files.filter((path) => !path.startsWith("tables/"));
bundle("web/script/workers/offline.ts", "offline.js", {
  define: { RELEASE: JSON.stringify(release), PAGE: JSON.stringify(page), SHELL: JSON.stringify(shell) },
});
