// Everything that the page's Rust calls in TypeScript; web/src/glue.rs declares the other side.
// The user's text stays a JavaScript string throughout, so the page never copies it into wasm.

import { assetUrl } from "./assets.ts";
import { kept } from "./kept.ts";

export { assetUrl };
export { Editor } from "./editor.ts";
export { appended, holdIfLarge, readLargeLog } from "./large_log.ts";
export { chooseAddress, chosenAddress, copyText, siteAddress } from "./sharing.ts";
export { forgetVisits, recallVisit, rememberVisit, writeVisit } from "./visits.ts";
export { startWorker } from "./start_worker.ts";
export { deleteWork, loadWork, recentWork, saveWork } from "./work.ts";

export function readFile(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    // Unlike `Blob.text`, this honours a UTF-16 byte order mark.
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

export async function fetchText(url: string): Promise<string> {
  const response = await fetch(globalThis.standaloneFiles?.has(url) ? assetUrl(url) : url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response.text();
}

/** Keeps the site and the asset at `path` for use offline. Fails where service workers are not allowed. */
export async function keepOffline(path: string): Promise<void> {
  if (globalThis.standaloneFiles) return;
  const { scope } = await navigator.serviceWorker.register("offline.js");
  // The service worker that is in charge may be that of an earlier release, which knows nothing of this one.
  await kept(scope, assetUrl("./").split("/").at(-2) ?? "", assetUrl(path));
}
