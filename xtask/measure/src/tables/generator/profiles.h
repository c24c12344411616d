// The facts that depend on the subtarget.
#pragma once

#include "allocation.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"

class Profiles {
  unsigned ModalClasses;
  Lists<u16> Numbers;
  Lists<u32> Sets;
  AllocationLearner Allocation;

  static BitVector reservedInKernel(Probe &P, unsigned Waves) {
    return P.Regs->getReservedRegs(
        P.function(CallingConv::AMDGPU_KERNEL, {{"amdgpu-flat-work-group-size", "1,1"},
                                                {"amdgpu-no-flat-scratch-init", ""},
                                                {"amdgpu-waves-per-eu", std::to_string(Waves)}}));
  }

  enum Pointers { StackOnly, FramePointer, BasePointer };

  static BitVector reservedWith(Probe &P, Pointers Needed) {
    MachineFunction &MF =
        P.function(CallingConv::C, {{"frame-pointer", Needed == StackOnly ? "none" : "all"}});
    MachineFrameInfo &Frame = MF.getFrameInfo();
    Frame.setMaxCallFrameSize(0);
    if (Needed == BasePointer) {
      Frame.CreateVariableSizedObject(Align(256), nullptr);
      Frame.ensureMaxAlignment(Align(256));
    }
    return P.Regs->getReservedRegs(MF);
  }

  // AMDGPU names its pointers in each function, so there it is what the freest kernel reserves.
  u16 reservedSet(Probe &P, Pointers Needed) {
    BitVector Reserved = P.isAmdgcn() ? reservedInKernel(P, 1) : reservedWith(P, Needed);
    std::vector<u32> Set;
    for (unsigned Reg : Reserved.set_bits())
      setBit(Set, Reg);
    return Sets.add(Set);
  }

  // How many SGPRs, VGPRs and AGPRs a function may use if 1, 2, 3... waves must fit.
  static std::vector<u16> budgetsOf(Probe &P) {
    std::vector<u16> Budgets;
    for (unsigned Waves = 1; P.isAmdgcn() && Waves <= 20; ++Waves) {
      BitVector Reserved = reservedInKernel(P, Waves);
      for (StringRef Name : {"SGPR_32", "VGPR_32", "AGPR_32"})
        for (const TargetRegisterClass *Class : P.Regs->regclasses())
          if (Name == P.Regs->getRegClassName(Class)) {
            auto Free = [&](u16 Reg) { return !Reserved[Reg]; };
            auto Members = reverse(Class->getRegisters());
            Budgets.push_back(Members.end() - find_if(Members, Free));
          }
    }
    return Budgets;
  }

  // Each answer is relative to the class, and 0 for none, so that classes share rows.
  u16 withSubRegRow(const TargetRegisterInfo &Regs, const TargetRegisterClass *Class) {
    std::vector<u16> Row;
    for (unsigned Index = 0; Index < Regs.getNumSubRegIndices(); ++Index) {
      const TargetRegisterClass *Sub = Regs.getSubClassWithSubReg(Class, Index);
      Row.push_back(Sub ? (Sub->getID() - Class->getID()) ^ 0x8000 : 0);
    }
    while (!Row.empty() && Row.back() == 0)
      Row.pop_back();
    return Numbers.add(Row);
  }

public:
  Profiles(const Probe &P, const OpcodeList &Opcodes)
      : ModalClasses(modalClassCount(P)), Allocation(P, Opcodes, Numbers, Sets) {}

  // In the order of `Profile` in core/mir/src/tables/processors.rs.
  std::vector<u16> learn(Probe &P) {
    const TargetRegisterInfo &Regs = *P.Regs;
    std::vector<u16> Modal, Bits, Largest, WithSubReg, CalleeSaved;
    for (int16_t Index = 0; Index < int(ModalClasses); ++Index)
      Modal.push_back(P.Insts->getOpRegClassID({Index, 1 << MCOI::LookupRegClassByHwMode, 0, 0}));
    for (const TargetRegisterClass *Class : Regs.regclasses()) {
      const TargetRegisterClass *Legal = Class;
      answers([&] { Legal = Regs.getLargestLegalSuperClass(Class, *P.MF); });
      Bits.push_back(Regs.getRegSizeInBits(*Class).getKnownMinValue());
      Largest.push_back((Legal ? Legal : Class)->getID() - Class->getID());
      WithSubReg.push_back(withSubRegRow(Regs, Class));
    }
    for (const MCPhysReg *Reg = Regs.getCalleeSavedRegs(P.MF); Reg && *Reg; ++Reg)
      CalleeSaved.push_back(*Reg);
    std::vector<u32> Constant;
    for (unsigned Reg = 1; Reg < Regs.getNumRegs(); ++Reg)
      if (Regs.isConstantPhysReg(Reg))
        setBit(Constant, Reg);
    std::vector<u16> Facts{Numbers.add(Modal),
                           Numbers.add(Bits),
                           Numbers.add(Largest),
                           Numbers.add(WithSubReg),
                           Numbers.add(CalleeSaved),
                           Numbers.add(budgetsOf(P)),
                           reservedSet(P, StackOnly),
                           reservedSet(P, FramePointer),
                           reservedSet(P, BasePointer),
                           Sets.add(Constant),
                           P.Subtarget->enableSubRegLiveness(),
                           P.Subtarget->enableJoinGlobalCopies(),
                           u16(P.Machine->getMCAsmInfo()->getMaxInstLength(P.Subtarget)),
                           u16(P.Subtarget->getFrameLowering()->getStackAlign().value())};
    append_range(Facts, Allocation.learn(P));
    return Facts;
  }

  void write(File &Out) const {
    Numbers.write(Out);
    Sets.write(Out);
  }
};
