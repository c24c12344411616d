// The targets, and how to open each. core/mir/src/target/triple.rs maps triples onto these names.
#pragma once

#include "file.h"

struct TargetEntry {
  std::string Name;
  // One for each architecture, and for each system that has rules of its own.
  Strings Triples;
  // The features with which opcodes are probed.
  std::string OpcodeFeatures = "";
};

inline const std::vector<TargetEntry> Targets = {
    {"aarch64", {"aarch64", "aarch64-apple-darwin", "aarch64-windows-msvc", "aarch64-linux-android"}},
    {"amdgcn", {"amdgcn", "amdgcn-amd-amdhsa"}},
    {"arm",
     {"arm-none-eabi", "thumb-none-eabi", "arm-apple-darwin", "thumb-apple-darwin", "thumb-windows-msvc"},
     "+armv7-a"},
    {"avr", {"avr"}},
    {"bpf", {"bpfel"}},
    {"hexagon", {"hexagon"}},
    {"lanai", {"lanai"}},
    {"loongarch", {"loongarch64", "loongarch32"}},
    {"m68k", {"m68k"}},
    {"mips", {"mips", "mips64"}},
    {"msp430", {"msp430"}},
    {"nvptx", {"nvptx64", "nvptx"}},
    {"powerpc", {"powerpc64", "powerpc64le", "powerpc", "powerpc64-ibm-aix", "powerpc-ibm-aix"}},
    {"r600", {"r600"}},
    {"riscv", {"riscv64", "riscv32", "riscv64-linux-android"}, "+m,+a,+f,+d,+v"},
    {"sparc", {"sparc", "sparcv9"}},
    {"spirv", {"spirv64"}},
    {"systemz", {"s390x", "s390x-ibm-zos"}},
    {"ve", {"ve"}},
    {"wasm", {"wasm32", "wasm64"}},
    {"x86", {"x86_64", "i686", "x86_64-windows-msvc", "x86_64-linux-gnux32"}, "+avx2"},
    {"xcore", {"xcore"}},
    {"xtensa", {"xtensa"}},
};
