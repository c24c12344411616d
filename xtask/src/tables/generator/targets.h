// The targets, and how to open each. core/src/target/triple.rs maps triples onto these names.
#pragma once

#include "file.h"

struct TargetEntry {
  std::string Name;
  // One for each mode that a triple can select.
  Strings Triples;
  // Features that change operand classes, legal classes or reserved registers. Every combination of
  // them is probed, on every processor.
  Strings Keys = {};
  // The features with which opcodes are probed.
  std::string OpcodeFeatures = "";
};

inline const std::vector<TargetEntry> Targets = {
    {"aarch64", {"aarch64"}, {"sve", "sme", "sme2"}},
    {"amdgcn", {"amdgcn", "amdgcn-amd-amdhsa"}, {"wavefrontsize64"}},
    {"arm", {"armv7", "thumbv7", "thumbv6m"}, {"d32", "neon"}},
    {"avr", {"avr"}},
    {"bpf", {"bpfel"}},
    {"hexagon", {"hexagon"}, {"hvx-length64b", "hvx-length128b"}},
    {"lanai", {"lanai"}},
    {"loongarch", {"loongarch64", "loongarch32"}},
    {"m68k", {"m68k"}},
    {"mips", {"mips", "mips64"}, {"fp64"}},
    {"msp430", {"msp430"}},
    {"nvptx", {"nvptx64", "nvptx"}},
    {"powerpc", {"powerpc64", "powerpc64le", "powerpc"}, {"vsx"}},
    {"r600", {"r600"}},
    {"riscv", {"riscv64", "riscv32"}, {"e", "zve32x"}, "+m,+a,+f,+d,+v"},
    {"sparc", {"sparc", "sparcv9"}},
    {"spirv", {"spirv64"}},
    {"systemz", {"s390x"}, {"vector"}},
    {"ve", {"ve"}},
    {"wasm", {"wasm32", "wasm64"}},
    {"x86", {"x86_64", "i686"}, {"avx512f", "avx512vl", "egpr"}, "+avx2"},
    {"xcore", {"xcore"}},
    {"xtensa", {"xtensa"}},
};
