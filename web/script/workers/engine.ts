// Starts the engine's worker. `Reply` in web/protocol is what it may post.

import init from "lanescope-wasm";
import type { Files } from "../assets.ts";

/** What start_worker.ts sends once it has compiled the engine. There is none if it could not be fetched. */
interface Start {
  engine?: WebAssembly.Module;
  /** The site's files, if they are not to be fetched. */
  files?: Files;
}

/** The questions that came before the engine. */
const early: unknown[] = [];

function hold({ data }: MessageEvent): void {
  if (Array.isArray(data)) early.push(data);
  else start(data).catch(fail);
}

async function start({ engine, files }: Start): Promise<void> {
  if (!engine) throw new Error("the engine could not be fetched");
  globalThis.standaloneFiles = files;
  await init({ module_or_path: engine });
  self.removeEventListener("message", hold);
  for (const data of early.splice(0)) self.dispatchEvent(new MessageEvent("message", { data }));
}

function fail(error: unknown): void {
  self.postMessage("Incomplete");
  reportError(error);
}

self.addEventListener("message", hold);
