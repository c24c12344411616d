// What the virtual hooks say about each opcode. It can differ between processors, so the file holds
// the most common answer, and each processor's exceptions.
#pragma once

#include "commutes.h"
#include "folds.h"
#include "literals.h"
#include "llvm/CodeGen/VirtRegMap.h"

struct BehaviourRecord {
  u16 Commutes, Folds, Traits;
};

enum Trait : u16 { Remat = 1, AlwaysRemat = 2 };

constexpr unsigned LatencyShift = 4;
// The first of four bits of the traits.
constexpr unsigned PreferredSources = 12;

constexpr u16 TakesLiteral = 0x8000;

// One answer for each opcode; `Absent` where the processor lacks the instruction.
using Column = std::vector<u16>;

struct Varying {
  std::vector<Column> Columns;

  // Writes the common answers, and each column's list of exceptions to them.
  void write(File &Out) const {
    Column Common;
    std::vector<std::vector<Pair>> Differences(Columns.size());
    for (size_t Opcode = 0; Opcode < Columns[0].size(); ++Opcode) {
      std::map<u16, unsigned> Votes;
      for (const Column &Answers : Columns)
        Votes[Answers[Opcode]] += Answers[Opcode] != Absent;
      auto Fewer = [](auto A, auto B) { return A.second < B.second; };
      Common.push_back(std::max_element(Votes.begin(), Votes.end(), Fewer)->first);
      for (size_t I = 0; I < Columns.size(); ++I)
        if (u16 Answer = Columns[I][Opcode]; Answer != Absent && Answer != Common.back())
          Differences[I].push_back({u16(Opcode), Answer});
    }
    Lists<Pair> Exceptions;
    std::vector<u16> ListOf;
    for (const auto &List : Differences)
      ListOf.push_back(Exceptions.add(List));
    Out.array(Common);
    Out.array(ListOf);
    Exceptions.write(Out);
  }
};

class Behaviours {
  const OpcodeList &Opcodes;
  std::vector<u16> OurNumber;
  Varying Sizes, Hooks;
  Records<BehaviourRecord> Distinct;
  Lists<CommuteRecord> Commutes;
  Lists<int16_t> ImmediateMaps;
  Lists<FoldRecord> Folds;
  std::vector<u16> LiteralsOf;
  Lists<LiteralRecord> Literals;
  Lists<int64_t> InlineValues;

  static u16 sizeOf(Probe &P, Sampler &Samples, unsigned Opcode) {
    if (Opcode == TargetOpcode::INLINEASM || Opcode == TargetOpcode::INLINEASM_BR)
      return Absent;
    u16 Size = Absent;
    Samples.ask(Opcode, [&](MachineInstr &Inst) {
      unsigned Plain = P.Insts->getInstSizeInBytes(Inst), Count = Inst.getNumExplicitOperands();
      Size = Plain < TakesLiteral ? Plain : Absent;
      if (!P.isAmdgcn() || Count == Inst.getDesc().getNumDefs())
        return;
      MachineOperand &Last = Inst.getOperand(Count - 1);
      if (Last.isReg())
        Inst.untieRegOperand(Count - 1);
      Last.ChangeToTargetIndex(1, 0);
      if (P.Insts->getInstSizeInBytes(Inst) != Plain)
        Size |= TakesLiteral;
    });
    return Size;
  }

  static u16 traitsOf(Probe &P, Sampler &Samples, unsigned Opcode) {
    u16 Traits = 0;
    if (P.Insts->get(Opcode).isRematerializable())
      Samples.ask(Opcode, [&](MachineInstr &Inst) {
        Traits |= P.Insts->isReMaterializable(Inst) ? Remat : 0;
        // LLVM's own rule refuses whatever writes a physical register.
        Inst.addOperand(MachineOperand::CreateReg(1, /*isDef=*/true, /*isImp=*/true));
        Traits |= P.Insts->isReMaterializable(Inst) ? AlwaysRemat : 0;
      });
    // Only AMDGPU has a column for each processor, and so for each scheduling model.
    if (P.isAmdgcn())
      Samples.ask(Opcode, [&](MachineInstr &Inst) {
        Traits |= std::min(P.Insts->getInstrLatency(nullptr, Inst), 255u) << LatencyShift;
      });
    return Traits | preferredSourcesOf(P, Samples, Opcode) << PreferredSources;
  }

  // The operands, counted from 1, whose register an SVE result would like, so that it needs no `movprfx`.
  static u16 preferredSourcesOf(Probe &P, Sampler &Samples, unsigned Opcode) {
    u16 Sources = 0;
    if (P.Machine->getTargetTriple().isAArch64() && P.Insts->get(Opcode).isPseudo() && P.Insts->get(Opcode).getNumDefs() == 1)
      Samples.ask(Opcode, [&](MachineInstr &Inst) {
        Register Result = Inst.getOperand(0).getReg();
        const TargetRegisterClass *Class = P.MF->getRegInfo().getRegClass(Result);
        VirtRegMap Assigned;
        Assigned.init(*P.MF);
        unsigned End = std::min({Inst.getNumExplicitOperands(), Class->getNumRegs(), 5u});
        for (unsigned At = 1; At < End; ++At)
          if (Inst.getOperand(At).isReg())
            Assigned.assignVirt2Phys(Inst.getOperand(At).getReg(), Class->getRegister(At));
        SmallVector<MCPhysReg> Hints;
        P.Regs->getRegAllocationHints(Result, Class->getRegisters(), Hints, *P.MF, &Assigned);
        for (unsigned At = 1; At < End; ++At)
          Sources |= is_contained(Hints, Class->getRegister(At)) << (At - 1);
      });
    return Sources;
  }

  std::vector<LiteralRecord> literalsOf(Probe &P, Sampler &Samples, const Column &Size) {
    std::map<u8, LiteralRecord> ByKind;
    for (size_t I = 0; I < Opcodes.size(); ++I) {
      const MCInstrDesc &Desc = P.Insts->get(Opcodes[I]);
      if (Size[I] == Absent || !(Size[I] & TakesLiteral))
        continue;
      for (unsigned At = Desc.getNumDefs(); At < Desc.getNumOperands(); ++At)
        if (u8 Kind = Desc.operands()[At].OperandType;
            !ByKind.count(Kind) && Desc.getOperandConstraint(At, MCOI::TIED_TO) == -1)
          Samples.ask(Opcodes[I], [&](MachineInstr &Inst) {
            LiteralRecord Learned = learnLiteral(P, Inst, At, InlineValues);
            ByKind[Kind] = Learned;
          });
    }
    std::vector<LiteralRecord> Found;
    for (auto [Kind, Record] : ByKind)
      Found.push_back(Record);
    return Found;
  }

public:
  Behaviours(const Probe &P, const OpcodeList &Opcodes) : Opcodes(Opcodes), OurNumber(ourNumbers(P, Opcodes)) {}

  // Asks about every opcode on one processor, and returns the number of its column.
  u16 learn(Probe &P) {
    Sampler Samples(P);
    CommuteLearner Commuting(P, Samples, OurNumber, ImmediateMaps);
    FoldLearner Folding(P, Samples, OurNumber);
    Column Size, Hook;
    for (unsigned Opcode : Opcodes) {
      Size.push_back(sizeOf(P, Samples, Opcode));
      bool Lacks = P.isAmdgcn() && Size.back() == Absent;
      Hook.push_back(
          Lacks ? Absent : Distinct.add({Commutes.add(Commuting.of(Opcode)), Folds.add(Folding.of(Opcode)), traitsOf(P, Samples, Opcode)}));
    }
    LiteralsOf.push_back(Literals.add(literalsOf(P, Samples, Size)));
    Sizes.Columns.push_back(Size);
    Hooks.Columns.push_back(Hook);
    return LiteralsOf.size() - 1;
  }

  void write(File &Out) const {
    Sizes.write(Out);
    Hooks.write(Out);
    Distinct.write(Out);
    Commutes.write(Out);
    ImmediateMaps.write(Out);
    Folds.write(Out);
    Out.array(LiteralsOf);
    Literals.write(Out);
    InlineValues.write(Out);
  }
};
