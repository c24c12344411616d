/** What wasm-bindgen wrote for the page or the worker; assemble.ts says which. */
declare module "lanescope-wasm" {
  export default function init(options: { module_or_path: URL | WebAssembly.Module }): Promise<unknown>;
}
