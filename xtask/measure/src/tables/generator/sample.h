// Plain instances of opcodes: virtual registers, immediates, and the descriptor's implicit operands.
#pragma once

#include "probe.h"

class Sampler {
  Probe &P;
  std::map<std::pair<const TargetRegisterClass *, unsigned>, Register> Made;

  // AMDGPU takes a vector register in every place that takes any, so that no swap is illegal.
  const TargetRegisterClass *usableClass(const TargetRegisterClass *Class) const {
    if (P.isAmdgcn())
      for (BitMaskClassIterator It(Class->getSubClassMask(), *P.Regs); It.isValid(); ++It) {
        const TargetRegisterClass *Sub = P.Regs->getRegClass(It.getID());
        StringRef Name = P.Regs->getRegClassName(Sub);
        if (Sub->isAllocatable() && (Name.starts_with("VGPR_") || Name.starts_with("VReg_")))
          return Sub;
      }
    const TargetRegisterClass *Allocatable = P.Regs->getAllocatableClass(Class);
    return Allocatable ? Allocatable : Class;
  }

  Register registerFor(const TargetRegisterClass *Class, unsigned Position) {
    auto [Entry, IsNew] = Made.try_emplace({Class, Position});
    if (IsNew)
      Entry->second = P.MF->getRegInfo().createVirtualRegister(usableClass(Class));
    return Entry->second;
  }

  MachineInstr &build(unsigned Opcode) {
    const MCInstrDesc &Desc = P.Insts->get(Opcode);
    MachineInstrBuilder Inst = BuildMI(P.Block, DebugLoc(), Desc);
    for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index) {
      const MCOperandInfo &Info = Desc.operands()[Index];
      int Class = P.Insts->getOpRegClassID(Info);
      bool IsDef = Index < Desc.getNumDefs();
      bool IsTied = Desc.getOperandConstraint(Index, MCOI::TIED_TO) != -1;
      if (!IsDef && !IsTied && Class < 0)
        Inst.addImm(isInAddress(Desc, Index));
      else
        Inst.addReg(registerFor(P.Regs->getRegClass(std::max(Class, 0)), Index), getDefRegState(IsDef));
    }
    return *Inst;
  }

public:
  explicit Sampler(Probe &P) : P(P) {}

  // X86 tells an address by its scale, so the immediates in one are 1.
  bool isInAddress(const MCInstrDesc &Desc, unsigned Index) const {
    return P.Machine->getTargetTriple().isX86() && Desc.operands()[Index].OperandType == MCOI::OPERAND_MEMORY;
  }

  // Hands a fresh instance to `Ask`. False if LLVM has no answer for it.
  template <class Question> bool ask(unsigned Opcode, Question Ask) {
    MachineInstr &Inst = build(Opcode);
    bool Answered = answers([&] { Ask(Inst); });
    Inst.eraseFromParent();
    return Answered;
  }
};
