// Which register operands of an X86 opcode can be read from memory, or written to it, instead.
#pragma once

#include "opcodes.h"
#include "sample.h"
#include "llvm/CodeGen/MachineFrameInfo.h"

enum FoldFlag : u8 { AfterCommuting = 1, Irregular = 2, OnlyForSize = 4, NotBesideUndef = 8 };

struct FoldRecord {
  u16 OpcodeAfter; // Relative to the opcode itself.
  u8 Operand, Flags;
  u16 Alignment;
};

class FoldLearner {
  static constexpr unsigned AddressLength = 5, Displacement = 3;
  static constexpr int64_t Offset = 0x1000;

  Probe &P;
  Sampler &Samples;
  const std::vector<u16> &OurNumber;
  unsigned LoadOpcode = 0;

  struct Setting {
    unsigned Alignment = 64;
    bool ForSize = true, BesideUndef = false;
  };

  // The address has taken the operand's place, and all else has stayed.
  static bool isPlain(const MachineInstr &Old, const MachineInstr &New, unsigned At) {
    if (New.getNumOperands() != Old.getNumOperands() + AddressLength - 1)
      return false;
    for (const MachineOperand &Operand : Old.operands())
      if (unsigned Was = Operand.getOperandNo();
          Was != At && !Operand.isIdenticalTo(New.getOperand(Was < At ? Was : Was + AddressLength - 1)))
        return false;
    return hasAddress(New, At);
  }

  static bool hasAddress(const MachineInstr &Inst, unsigned At) {
    return At + Displacement < Inst.getNumOperands() && Inst.getOperand(At + Displacement).isImm() &&
           Inst.getOperand(At + Displacement).getImm() == Offset;
  }

  std::optional<FoldRecord> attempt(unsigned Opcode, unsigned At, Setting How) {
    std::optional<FoldRecord> Seen;
    Function &F = P.MF->getFunction();
    How.ForSize ? F.addFnAttr(Attribute::OptimizeForSize) : F.removeFnAttr(Attribute::OptimizeForSize);
    Samples.ask(Opcode, [&](MachineInstr &Inst) {
      for (MachineOperand &Operand : Inst.all_uses())
        if (Operand.isTied())
          Operand.setReg(Inst.getOperand(Inst.findTiedOperandIdx(Operand.getOperandNo())).getReg());
      MachineOperand &Read = Inst.getOperand(At);
      if (!Read.isReg() || Read.isTied())
        return;
      if (How.BesideUndef && At != 1 && Inst.getNumOperands() > 1 && Inst.getOperand(1).isReg())
        Inst.getOperand(1).setIsUndef();
      MachineInstrBuilder Load = BuildMI(P.Block, DebugLoc(), P.Insts->get(LoadOpcode), Read.getReg());
      Load.addReg(0).addImm(1).addReg(0).addImm(Offset).addReg(0).addMemOperand(P.MF->getMachineMemOperand(
          MachinePointerInfo(), MachineMemOperand::MOLoad, 64, Align(How.Alignment)));
      MachineInstr *Old = P.MF->CloneMachineInstr(&Inst);
      if (MachineInstr *New = P.Insts->foldMemoryOperand(Inst, {At}, *Load)) {
        bool Moved = any_of(seq(New->getNumOperands()), [&](unsigned To) { return To != At && hasAddress(*New, To); });
        u8 Flags = isPlain(*Old, *New, At) ? 0 : Moved ? AfterCommuting : Irregular;
        Seen = {u16(OurNumber[New->getOpcode()] - OurNumber[Opcode]), u8(At), Flags, u16(How.Alignment)};
        New->eraseFromParent();
      }
      P.MF->deleteMachineInstr(Old);
      Load->eraseFromParent();
    });
    F.removeFnAttr(Attribute::OptimizeForSize);
    return Seen;
  }

  // The result goes to a stack slot, and a source that is tied to it comes from there.
  std::optional<FoldRecord> attemptStore(unsigned Opcode, Setting How) {
    std::optional<FoldRecord> Seen;
    Function &F = P.MF->getFunction();
    How.ForSize ? F.addFnAttr(Attribute::OptimizeForSize) : F.removeFnAttr(Attribute::OptimizeForSize);
    Samples.ask(Opcode, [&](MachineInstr &Inst) {
      MachineOperand &Result = Inst.getOperand(0);
      if (Result.isTied())
        Inst.getOperand(Inst.findTiedOperandIdx(0)).setReg(Result.getReg());
      unsigned Size = P.Regs->getSpillSize(*P.MF->getRegInfo().getRegClass(Result.getReg()));
      int Slot = P.MF->getFrameInfo().CreateSpillStackObject(Size, Align(How.Alignment));
      if (MachineInstr *New = P.Insts->foldMemoryOperand(Inst, {0}, Slot)) {
        bool IsPlain = New->getNumOperands() + Result.isTied() == Inst.getNumOperands() + AddressLength - 1;
        Seen = {u16(OurNumber[New->getOpcode()] - OurNumber[Opcode]), 0, u8(IsPlain ? 0 : Irregular), u16(How.Alignment)};
        New->eraseFromParent();
      }
    });
    F.removeFnAttr(Attribute::OptimizeForSize);
    return Seen;
  }

public:
  FoldLearner(Probe &P, Sampler &Samples, const std::vector<u16> &OurNumber)
      : P(P), Samples(Samples), OurNumber(OurNumber) {
    for (unsigned Opcode = 0; P.Machine->getTargetTriple().isX86() && Opcode < OurNumber.size(); ++Opcode)
      if (P.Insts->getName(Opcode) == "VMOVAPSZrm")
        LoadOpcode = Opcode;
  }

  std::vector<FoldRecord> of(unsigned Opcode) {
    const MCInstrDesc &Desc = P.Insts->get(Opcode);
    std::vector<FoldRecord> Found;
    if (!LoadOpcode || !isTargetSpecificOpcode(Opcode) || Desc.mayLoad())
      return Found;
    for (unsigned Alignment : {1, 16, 32, 64})
      if (auto Record = Desc.getNumDefs() ? attemptStore(Opcode, {Alignment}) : std::nullopt) {
        Record->Flags |= attemptStore(Opcode, {64, false}) ? 0 : OnlyForSize;
        Found.push_back(*Record);
        break;
      }
    for (unsigned At = Desc.getNumDefs(); At < Desc.getNumOperands(); ++At)
      for (unsigned Alignment : {1, 2, 4, 8, 16, 32, 64})
        if (auto Record = attempt(Opcode, At, {Alignment})) {
          Record->Flags |= !attempt(Opcode, At, {64, false})        ? OnlyForSize
                           : !attempt(Opcode, At, {64, false, true}) ? NotBesideUndef
                                                                     : 0;
          Found.push_back(*Record);
          break;
        }
    return Found;
  }
};
