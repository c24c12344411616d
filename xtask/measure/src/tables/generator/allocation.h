// What the register allocator asks of a subtarget: orders, costs, spill code and callee-saved registers.
#pragma once

#include "opcodes.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"

class AllocationLearner {
  Lists<u16> &Numbers;
  Lists<u32> &Sets;
  std::vector<u16> OurNumber;

  // As `kind` in core/mir/src/target/allocation/spill.rs reads them.
  enum OperandKind : u16 { Value, Slot, Immediate, Fixed, ImplicitUse };

  // In the order of `CONVENTIONS` in core/mir/src/target/allocation/saved.rs, each with the targets that have it.
  static inline const std::vector<std::pair<CallingConv::ID, StringRef>> Conventions = {
      {CallingConv::C, ""},
      {CallingConv::Fast, ""},
      {CallingConv::Cold, ""},
      {CallingConv::GHC, "x86 aarch64 riscv"},
      {CallingConv::PreserveMost, "x86 aarch64 riscv"},
      {CallingConv::PreserveAll, "x86 aarch64"},
      {CallingConv::PreserveNone, "x86 aarch64"},
      {CallingConv::Swift, "x86 aarch64"},
      {CallingConv::SwiftTail, "x86 aarch64"},
      {CallingConv::Tail, "x86 aarch64"},
      {CallingConv::Win64, "x86 aarch64"},
      {CallingConv::X86_64_SysV, "x86"},
      {CallingConv::X86_RegCall, "x86"},
      {CallingConv::X86_VectorCall, "x86"},
      {CallingConv::X86_StdCall, "x86"},
      {CallingConv::X86_FastCall, "x86"},
      {CallingConv::X86_ThisCall, "x86"},
      {CallingConv::AArch64_VectorCall, "aarch64"},
      {CallingConv::AArch64_SVE_VectorCall, "aarch64"},
      {CallingConv::RISCV_VectorCall, "riscv"},
  };

  // The opcode, the class that the register is left with, and then a kind and a number for each operand.
  u16 patternOf(MachineInstr &Inst, Register Reg, const TargetRegisterClass *Class) {
    const TargetRegisterClass *Narrowed = Inst.getMF()->getRegInfo().getRegClass(Reg);
    std::vector<u16> Pattern{OurNumber[Inst.getOpcode()], Narrowed == Class ? Absent : u16(Narrowed->getID())};
    const MCInstrDesc &Desc = Inst.getDesc();
    unsigned Explicit = Inst.getNumExplicitOperands();
    unsigned Described = Explicit + Desc.implicit_defs().size() + Desc.implicit_uses().size();
    for (const MachineOperand &Operand : Inst.operands()) {
      if (Operand.getOperandNo() >= Explicit && Operand.getOperandNo() < Described)
        continue;
      if (Operand.isFI())
        Pattern.insert(Pattern.end(), {Slot, 0});
      else if (Operand.isImm())
        Pattern.insert(Pattern.end(), {Immediate, u16(Operand.getImm())});
      else if (!Operand.isReg() || (Operand.getReg().isVirtual() && Operand.getReg() != Reg))
        return Absent;
      else if (Operand.getReg() == Reg)
        Pattern.insert(Pattern.end(), {Value, u16(Operand.getSubReg())});
      else
        Pattern.insert(Pattern.end(), {Operand.isImplicit() ? ImplicitUse : Fixed, u16(Operand.getReg())});
    }
    return Numbers.add(Pattern);
  }

  // The stack that the slot is on, and the patterns of a spill and a reload. `Absent` unless each is one instruction.
  u16 spillCodeOf(Probe &P, MachineBasicBlock &Block, const TargetRegisterClass *Class) {
    MachineFunction &MF = *Block.getParent();
    Align Wanted = P.Regs->getSpillAlign(*Class), Usual = P.Subtarget->getFrameLowering()->getStackAlign();
    int Index = MF.getFrameInfo().CreateSpillStackObject(
        P.Regs->getSpillSize(*Class), P.Regs->canRealignStack(MF) ? Wanted : std::min(Wanted, Usual));
    std::vector<u16> Code{0};
    for (bool Stores : {true, false}) {
      Register Reg = MF.getRegInfo().createVirtualRegister(Class);
      bool Answered = answers([&] {
        if (Stores)
          P.Insts->storeRegToStackSlot(Block, Block.end(), Reg, false, Index, Class, Register());
        else
          P.Insts->loadRegFromStackSlot(Block, Block.end(), Reg, Index, Class, Register());
      });
      Code.push_back(Answered && Block.size() == 1 && !Block.front().isPHI() ? patternOf(Block.front(), Reg, Class) : Absent);
      Block.clear();
    }
    Code[0] = MF.getFrameInfo().getStackID(Index);
    return is_contained(Code, Absent) ? Absent : Numbers.add(Code);
  }

  // X86 has other opcodes for a stack that can be realigned, which takes a frame pointer.
  u16 spillCodes(Probe &P, StringRef FramePointer) {
    MachineFunction &MF = P.function(CallingConv::C, {{"frame-pointer", FramePointer.str()}});
    MachineBasicBlock *Block = MF.CreateMachineBasicBlock();
    MF.push_back(Block);
    MF.getRegInfo().freezeReservedRegs();
    std::vector<u16> Row;
    for (const TargetRegisterClass *Class : P.Regs->regclasses())
      Row.push_back(Class->isAllocatable() ? spillCodeOf(P, *Block, Class) : Absent);
    return Numbers.add(Row);
  }

  u16 calleeSaved(Probe &P) {
    StringRef Name = Triple::getArchTypePrefix(P.Machine->getTargetTriple().getArch());
    std::vector<u16> Row;
    for (auto [Convention, Targets] : Conventions) {
      std::vector<u16> Saved;
      bool Known = (Targets.empty() || Targets.contains(Name)) && answers([&, Convention = Convention] {
        for (const MCPhysReg *Reg = P.Regs->getCalleeSavedRegs(&P.function(Convention)); Reg && *Reg; ++Reg)
          Saved.push_back(*Reg);
      });
      Row.push_back(Known ? Numbers.add(Saved) : Absent);
    }
    return Numbers.add(Row);
  }

public:
  AllocationLearner(const Probe &P, const OpcodeList &Opcodes, Lists<u16> &Numbers, Lists<u32> &Sets)
      : Numbers(Numbers), Sets(Sets), OurNumber(ourNumbers(P, Opcodes)) {}

  // In the order of `AllocationProfile` in core/mir/src/tables/processors.rs.
  std::vector<u16> learn(Probe &P) {
    const Triple &Kind = P.Machine->getTargetTriple();
    if (!Kind.isAMDGCN() && !Kind.isAArch64() && !Kind.isRISCV() && !Kind.isX86())
      return std::vector<u16>(9, Absent);
    const TargetRegisterInfo &Regs = *P.Regs;
    std::vector<u16> Orders, Traits;
    for (const TargetRegisterClass *Class : Regs.regclasses()) {
      ArrayRef<MCPhysReg> Order = Class->getRawAllocationOrder(*P.MF);
      Orders.push_back(Order == Class->getRegisters() ? Absent : Numbers.add(Order.vec()));
      // A class of flags has no alignment.
      u16 Alignment = Class->isAllocatable() ? Regs.getSpillAlign(*Class).value() : 1;
      Traits.push_back(Numbers.add({Class->AllocationPriority, Class->GlobalPriority, Class->getCopyCost(),
                                    u16(Regs.getSpillSize(*Class)), Alignment,
                                    u16(Regs.getSpillWeightScaleFactor(Class)), Class->TSFlags}));
    }
    std::vector<u32> Costly;
    for (auto [Reg, Cost] : enumerate(Regs.getRegisterCosts(*P.MF))) {
      if (Cost > 1)
        fail("a register costs more than 1 for each use");
      if (Cost)
        setBit(Costly, Reg);
    }
    u64 Covering = Regs.getCoveringLanes().getAsInteger();
    u16 Plain = spillCodes(P, "none");
    return {Numbers.add(Orders),
            Numbers.add(Traits),
            Plain,
            Kind.isX86() ? spillCodes(P, "all") : Plain,
            calleeSaved(P),
            Numbers.add({u16(Covering), u16(Covering >> 16), u16(Covering >> 32), u16(Covering >> 48)}),
            Sets.add(Costly),
            u16(Regs.getCSRFirstUseCost()),
            Regs.regClassPriorityTrumpsGlobalness(*P.MF)};
  }
};
