// What commuting does to each opcode, learned by watching LLVM do it.
#pragma once

#include <optional>

#include "opcodes.h"
#include "sample.h"

enum ImmediateChange : u8 { Unchanged, Xor, SubtractFrom, Irregular };

struct CommuteRecord {
  u16 OpcodeAfter; // Relative to the opcode itself, so that many opcodes share a record.
  u8 Asked, Partner;
  u8 AlsoSwapped[2][2];
  u8 Change, Changed, Constant, Reshapes;
};

class CommuteLearner {
  Probe &P;
  Sampler &Samples;
  const std::vector<u16> &OurNumber;

  struct Trial {
    unsigned Opcode, Partner;
    bool Reshapes;
    std::map<unsigned, std::pair<int64_t, int64_t>> Changes;
  };

  // Commutes an instance whose immediates are `Value(position)`.
  template <class Values> std::optional<Trial> attempt(unsigned Opcode, unsigned Asked, Values Value) {
    std::optional<Trial> Seen;
    Samples.ask(Opcode, Sources::Registers, [&](MachineInstr &Inst) {
      unsigned Count = Inst.getNumOperands(), First = Asked;
      unsigned Partner = TargetInstrInfo::CommuteAnyOperandIndex;
      std::vector<unsigned> Immediates;
      for (MachineOperand &Operand : Inst.operands())
        if (Operand.isImm()) {
          Immediates.push_back(Operand.getOperandNo());
          Operand.setImm(Value(Immediates.back()));
        }
      if (!Inst.getOperand(Asked).isReg() || !P.Insts->findCommutedOpIndices(Inst, First, Partner) ||
          !P.Insts->commuteInstruction(Inst, false, First, Partner))
        return;
      Trial Result{Inst.getOpcode(), Partner, Inst.getNumOperands() != Count, {}};
      for (unsigned At : Immediates)
        if (!Result.Reshapes && Inst.getOperand(At).isImm() && Inst.getOperand(At).getImm() != Value(At))
          Result.Changes[At] = {Value(At), Inst.getOperand(At).getImm()};
      Seen = Result;
    });
    return Seen;
  }

  void learnChange(CommuteRecord &Record, unsigned Opcode, unsigned At, int64_t Old, int64_t New) {
    bool IsXor = isUInt<8>(Old ^ New), IsDifference = isUInt<8>(Old + New);
    for (int64_t Value : {1, 2, 3, 6}) {
      auto Other =
          attempt(Opcode, Record.Asked, [&](unsigned Position) { return Position == At ? Value : 0; });
      if (!Other)
        continue;
      int64_t After = Other->Changes.count(At) ? Other->Changes[At].second : Value;
      IsXor &= (Value ^ After) == (Old ^ New);
      IsDifference &= Value + After == Old + New;
    }
    Record.Changed = At;
    Record.Change = Record.Change != Unchanged ? Irregular
                    : IsXor                    ? Xor
                    : IsDifference             ? SubtractFrom
                                               : Irregular;
    Record.Constant = Record.Change == Xor ? Old ^ New : Record.Change == SubtractFrom ? Old + New : 0;
  }

  std::optional<CommuteRecord> learn(unsigned Opcode, unsigned Asked) {
    auto Seen = attempt(Opcode, Asked, [](unsigned Position) { return int64_t(Position); });
    if (!Seen)
      Seen = attempt(Opcode, Asked, [](unsigned) { return int64_t(0); });
    if (!Seen || OurNumber[Seen->Opcode] == Absent)
      return std::nullopt;
    CommuteRecord Record = {};
    Record.OpcodeAfter = OurNumber[Seen->Opcode] - OurNumber[Opcode];
    Record.Asked = Asked;
    Record.Partner = Seen->Partner;
    Record.Reshapes = Seen->Reshapes;
    unsigned Swaps = 0;
    for (auto [At, Change] : Seen->Changes) {
      auto [Old, New] = Change;
      auto Mirror = Seen->Changes.find(New);
      if (Mirror == Seen->Changes.end() || Mirror->second.second != Old)
        learnChange(Record, Opcode, At, Old, New);
      else if (Old < New && Swaps < 2)
        Record.AlsoSwapped[Swaps][0] = Old, Record.AlsoSwapped[Swaps++][1] = New;
    }
    return Record;
  }

public:
  CommuteLearner(Probe &P, Sampler &Samples, const std::vector<u16> &OurNumber)
      : P(P), Samples(Samples), OurNumber(OurNumber) {}

  std::vector<CommuteRecord> of(unsigned Opcode) {
    const MCInstrDesc &Desc = P.Insts->get(Opcode);
    std::vector<CommuteRecord> Found;
    if (Desc.isCommutable() && isTargetSpecificOpcode(Opcode))
      for (unsigned Asked = Desc.getNumDefs(); Asked < Desc.getNumOperands(); ++Asked)
        if (auto Record = learn(Opcode, Asked))
          Found.push_back(*Record);
    return Found;
  }
};
