// Starts workers. The engine is fetched and compiled once, so what the browser has optimised for one serves the next.

import { assetUrl } from "./assets.ts";

let compiled: Promise<WebAssembly.Module | undefined> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(assetUrl("worker_bg.wasm"));
  // Browsers compile during the download only if the host gives this type.
  const isTyped = response.headers.get("Content-Type") === "application/wasm";
  return isTyped ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

function newWorker(): Worker {
  const worker = new Worker(assetUrl("worker.js"));
  compiled ??= compile().catch(() => (compiled = undefined));
  void compiled.then((engine) => worker.postMessage({ engine, files: globalThis.standaloneFiles }));
  return worker;
}

// The first worker loads beside the page's own code. If it fails unheard, its successor says why.
let spare: Worker | undefined = newWorker();
spare.addEventListener("error", () => (spare = undefined));

export function startWorker(): Worker {
  const worker = spare ?? newWorker();
  spare = undefined;
  return worker;
}
