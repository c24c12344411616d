// Starts the engine's worker. `Reply` in web/src/protocol/mod.rs is what it may post.

import init from "lanescope-wasm";

const early: unknown[] = [];
const hold = (event: MessageEvent): void => void early.push(event.data);
self.addEventListener("message", hold);

init({ module_or_path: new URL("worker_bg.wasm", self.location.href) })
  .then(() => {
    self.removeEventListener("message", hold);
    for (const data of early.splice(0)) self.dispatchEvent(new MessageEvent("message", { data }));
  })
  .catch((error: unknown) => {
    self.postMessage("Incomplete");
    reportError(error);
  });
