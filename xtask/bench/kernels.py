"""Prints llc's flags on one line, then MIR of the kernels that the parity judge's `speed` script writes.

Usage: kernels.py JUDGE JOB SEED KERNELS STATEMENTS

`clang` writes each kernel twice, as an entry point and as a function to call. With 0 for KERNELS, there is one
kernel's entry point alone.
"""

import runpy
import subprocess
import sys


def main(judge: str, job: str, seed: int, kernels: int, statements: int) -> None:
    sys.path.insert(0, judge)
    speed = runpy.run_path(f"{judge}/speed")
    speed["cases"].CACHE.mkdir(parents=True, exist_ok=True)
    one_kernel = speed["kernel"]

    def several_kernels(_statements: int, _name: str) -> str:
        return "\n".join(one_kernel(statements, seed + k).replace("large(", f"large{k}(") for k in range(kernels))

    if kernels == 0:
        both = speed["generated_ir"](statements, seed)
        ir = both.with_stem(f"{both.stem}-alone")
        subprocess.run(["llvm-extract-22", "-S", "--func=large", both, "-o", ir], check=True)
    elif kernels == 1:
        ir = speed["generated_ir"](statements, seed)
    else:
        speed["generated_ir"].__globals__["kernel"] = several_kernels
        ir = speed["generated_ir"](statements, f"{seed}x{kernels}")
    stop, flags = speed["JOBS"][job]
    print(*speed["TARGET"], *flags)
    print(speed["mir_before"](stop, ir).read_text(), end="")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
