// Starts the engine's worker. A failure to load reaches the page as the worker's `error` event.

import init from "lanescope-wasm";

init({ module_or_path: new URL("worker_bg.wasm", self.location.href) }).catch(reportError);
