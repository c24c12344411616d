// Opcodes: names, flags and operands.
#pragma once

#include "probe.h"
#include "llvm/Support/Regex.h"

struct OperandRecord {
  u16 Class;
  u8 Kind, Constraints;
};

struct SharedDesc {
  u64 Flags, TargetFlags;
  u16 Operands, ImplicitDefs, ImplicitUses;
  u8 Size, DefCount;
};

constexpr u16 ClassByMode = 0x8000;
constexpr u8 EarlyClobber = 0x80;

// LLVM's numbers of the opcodes that we keep, in our order.
using OpcodeList = std::vector<unsigned>;

// AMDGPU has a copy of each instruction for each encoding, which only the assembler uses. The exceptions
// are images and dual issue, where code generation picks the encoding, and lane moves, where it once did.
inline bool isOnlyAnEncoding(const Probe &P, unsigned Opcode) {
  static const Regex Encoding("_(si|ci|vi|gfx[0-9]+[a-z]?)(_|$)");
  static const Regex InMachineCode("^(IMAGE|V_DUAL|V_READLANE|V_WRITELANE)_");
  StringRef Name = P.Insts->getName(Opcode);
  return P.isAmdgcn() && !P.Insts->get(Opcode).isPseudo() && Encoding.match(Name) &&
         !InMachineCode.match(Name);
}

inline OpcodeList keptOpcodes(const Probe &P) {
  OpcodeList Kept;
  for (unsigned Opcode = 0; Opcode < P.Insts->getNumOpcodes(); ++Opcode)
    if (!isOnlyAnEncoding(P, Opcode))
      Kept.push_back(Opcode);
  std::sort(Kept.begin() + TargetOpcode::GENERIC_OP_END + 1, Kept.end(),
            [&](unsigned A, unsigned B) { return P.Insts->getName(A) < P.Insts->getName(B); });
  return Kept;
}

inline OperandRecord operandOf(const MCInstrDesc &Desc, unsigned Index) {
  const MCOperandInfo &Info = Desc.operands()[Index];
  u8 Constraints = Desc.getOperandConstraint(Index, MCOI::TIED_TO) + 1;
  if (Desc.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) != -1)
    Constraints |= EarlyClobber;
  return {u16(Info.RegClass | (Info.isLookupRegClassByHwMode() ? ClassByMode : 0)), Info.OperandType,
          Constraints};
}

// How many operand classes depend on the hardware mode.
inline unsigned modalClassCount(const Probe &P) {
  unsigned Count = 0;
  for (unsigned Opcode = 0; Opcode < P.Insts->getNumOpcodes(); ++Opcode)
    for (const MCOperandInfo &Info : P.Insts->get(Opcode).operands())
      if (Info.isLookupRegClassByHwMode())
        Count = std::max<int>(Count, Info.RegClass + 1);
  return Count;
}

inline void writeOpcodes(File &Out, const Probe &P, const OpcodeList &Opcodes, bool WithClasses = true) {
  Strings Names;
  std::vector<u16> SharedOf;
  Records<SharedDesc> Shared;
  Lists<OperandRecord> Operands;
  Lists<u16> Implicit;
  // Description 0 is that of an unknown opcode.
  Shared.add({0, 0, Operands.add({}), Implicit.add({}), Implicit.add({}), 0, 0});
  for (unsigned Opcode : Opcodes) {
    const MCInstrDesc &Desc = P.Insts->get(Opcode);
    std::vector<OperandRecord> Own;
    for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index) {
      Own.push_back(operandOf(Desc, Index));
      if (!WithClasses)
        Own.back().Class = Absent;
    }
    Names.push_back(P.Insts->getName(Opcode).str());
    // On x86 they spell out the encoding, which no pass reads, and would double the file.
    u64 TargetFlags = P.Machine->getTargetTriple().isX86() ? 0 : Desc.TSFlags;
    SharedOf.push_back(
        Shared.add({Desc.Flags, TargetFlags, Operands.add(Own), Implicit.add(Desc.implicit_defs()),
                    Implicit.add(Desc.implicit_uses()), u8(Desc.getSize()), u8(Desc.getNumDefs())}));
  }
  writeNames(Out, Names, Naming::Words);
  Out.array(SharedOf);
  Shared.write(Out);
  Operands.write(Out);
  Implicit.write(Out);
}

// For each of LLVM's opcodes, its place in `Opcodes`.
inline std::vector<u16> ourNumbers(const Probe &P, const OpcodeList &Opcodes) {
  std::vector<u16> Places(P.Insts->getNumOpcodes(), Absent);
  for (size_t I = 0; I < Opcodes.size(); ++I)
    Places[Opcodes[I]] = I;
  return Places;
}
