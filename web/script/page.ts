// Starts the page.

import init from "lanescope-wasm";
import { assetUrl } from "./glue.ts";

const app = document.getElementById("app");
init({ module_or_path: new URL(assetUrl("page_bg.wasm")) }).catch((error: unknown) => {
  app?.setAttribute("data-state", "error");
  app?.querySelector(".loading")?.replaceChildren(`lanescope could not start: ${String(error)}`);
});
