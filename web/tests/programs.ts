// Real functions with debug information, which `clang-22` and `llc-22` make of the C programs beside this file.

import { run } from "./support.ts";

const TARGETS = {
  aarch64: ["--target=aarch64-linux-gnu"],
  amdgcn: ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"],
  x86_64: ["--target=x86_64-linux-gnu"],
};

export type Target = keyof typeof TARGETS;

/** `programs/NAME.c` as it reaches the first of `passes`, with a `RUN:` line for them all. */
export function program(name: string, target: Target, passes: string, flags = ""): string {
  const ir = run("clang-22", [...TARGETS[target], "-O2", "-g", "-S", "-emit-llvm", `web/tests/programs/${name}.c`, "-o", "-"]);
  const code = run("llc-22", [`-stop-before=${passes.split(",")[0]}`, "-o", "-"], ir);
  return `# RUN: llc -run-pass=${passes} ${flags}\n${code}`;
}
