// Plain instances of opcodes: virtual registers, immediates, and the descriptor's implicit operands.
#pragma once

#include "probe.h"

enum class Sources { Registers, Immediates };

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

  MachineInstr &build(unsigned Opcode, Sources From) {
    const MCInstrDesc &Desc = P.Insts->get(Opcode);
    MachineInstrBuilder Inst = BuildMI(P.Block, DebugLoc(), Desc);
    for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index) {
      const MCOperandInfo &Info = Desc.operands()[Index];
      int Class = P.Insts->getOpRegClassID(Info);
      bool IsDef = Index < Desc.getNumDefs();
      bool IsTied = Desc.getOperandConstraint(Index, MCOI::TIED_TO) != -1;
      bool TakesEither = P.isAmdgcn() && Info.OperandType >= MCOI::OPERAND_FIRST_TARGET;
      if (!IsDef && !IsTied && (Class < 0 || (TakesEither && From == Sources::Immediates)))
        Inst.addImm(0);
      else
        Inst.addReg(registerFor(P.Regs->getRegClass(std::max(Class, 0)), Index), getDefRegState(IsDef));
    }
    return *Inst;
  }

public:
  explicit Sampler(Probe &P) : P(P) {}

  // Hands a fresh instance to `Ask`. False if LLVM has no answer for it.
  template <class Question> bool ask(unsigned Opcode, Sources From, Question Ask) {
    MachineInstr &Inst = build(Opcode, From);
    bool Answered = answers([&] { Ask(Inst); });
    Inst.eraseFromParent();
    return Answered;
  }
};
