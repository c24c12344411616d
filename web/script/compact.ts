// Makes a WebAssembly module compress better.
//
// wasm-bindgen leaves the functions in order of size. In order of name, the copies of one generic function lie
// within gzip's window of each other, which saves a twelfth. Optimising them again takes minutes, and saves 1%.

import binaryen from "binaryen";

/** The names go, unless a profile is to show them. */
export function compacted(wasm: Uint8Array, keepsNames: boolean): Uint8Array {
  binaryen.setDebugInfo(keepsNames);
  const module = binaryen.readBinary(wasm);
  module.runPasses(["duplicate-function-elimination", "reorder-locals", "reorder-functions-by-name", "strip-producers"]);
  const smaller = module.emitBinary();
  module.dispose();
  return smaller;
}
