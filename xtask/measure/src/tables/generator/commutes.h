// What commuting does to each opcode, learned by watching LLVM do it.
//
// A record holds a swap that keeps the number of operands and depends on one immediate at most.
// The few others are written out in core/mir/src/target/commute.
#pragma once

#include <optional>

#include "opcodes.h"
#include "sample.h"

struct CommuteRecord {
  u16 OpcodeAfter;  // Relative to the opcode itself, so that many opcodes share a record.
  u16 ImmediateMap; // What each of 256 values of operand `Immediate` becomes.
  u8 Asked, Partner;
  u8 AlsoSwapped[2][2];
  u8 Immediate, Unused;
};

// In an immediate's map: with this value the operands do not commute.
constexpr int16_t Refused = INT16_MIN;

class CommuteLearner {
  static constexpr unsigned AnyPartner = TargetInstrInfo::CommuteAnyOperandIndex;

  Probe &P;
  Sampler &Samples;
  const std::vector<u16> &OurNumber;
  Lists<int16_t> &Maps;

  // By position.
  using Immediates = std::map<unsigned, int64_t>;

  struct Trial {
    unsigned Opcode, Partner;
    Immediates Before, After;
  };

  // Commutes an instance whose immediates are `Value(position)`.
  template <class Values>
  std::optional<Trial> attempt(unsigned Opcode, unsigned Asked, unsigned Partner, Values Value) {
    std::optional<Trial> Seen;
    Samples.ask(Opcode, [&](MachineInstr &Inst) {
      unsigned Count = Inst.getNumOperands();
      Immediates Before, After;
      for (MachineOperand &Operand : Inst.operands())
        if (Operand.isImm() && !Samples.isInAddress(Inst.getDesc(), Operand.getOperandNo()))
          Operand.setImm(Before[Operand.getOperandNo()] = Value(Operand.getOperandNo()));
      if (!Inst.getOperand(Asked).isReg() || !P.Insts->findCommutedOpIndices(Inst, Asked, Partner) ||
          !Inst.getOperand(Partner).isReg() || !P.Insts->commuteInstruction(Inst, false, Asked, Partner) ||
          Inst.getNumOperands() != Count)
        return;
      for (auto [At, Old] : Before)
        After[At] = Inst.getOperand(At).isImm() ? Inst.getOperand(At).getImm() : Old;
      Seen = Trial{Inst.getOpcode(), Partner, Before, After};
    });
    return Seen;
  }

  // What each value of one immediate becomes. Empty if that is always itself; none if other immediates change.
  std::optional<std::vector<int16_t>> mapOf(unsigned Opcode, unsigned Asked, Trial Base, unsigned At) {
    std::vector<int16_t> Map;
    bool Matters = false;
    // An immediate that matters at all does so among its first values.
    for (int64_t Value = 0; Value < (Matters ? 256 : 16); ++Value) {
      auto Other = attempt(Opcode, Asked, Base.Partner,
                           [&](unsigned Position) { return Position == At ? Value : Base.Before[Position]; });
      Map.push_back(Other && Other->Opcode == Base.Opcode ? Other->After[At] : Refused);
      Matters |= Map.back() != Value;
      for (auto [Position, After] : Base.After)
        if (Map.back() != Refused && Position != At && Other->After[Position] != After)
          return std::nullopt;
    }
    return Matters ? Map : std::vector<int16_t>();
  }

  std::optional<CommuteRecord> learn(unsigned Opcode, unsigned Asked, unsigned Partner) {
    auto Seen = attempt(Opcode, Asked, Partner, [](unsigned Position) { return int64_t(Position); });
    for (int64_t Value : {0, 1})
      if (!Seen)
        Seen = attempt(Opcode, Asked, Partner, [&](unsigned) { return Value; });
    if (!Seen || OurNumber[Seen->Opcode] == Absent)
      return std::nullopt;
    CommuteRecord Record = {};
    Record.OpcodeAfter = OurNumber[Seen->Opcode] - OurNumber[Opcode];
    Record.ImmediateMap = Absent;
    Record.Asked = Asked;
    Record.Partner = Seen->Partner;
    unsigned Swaps = 0;
    for (auto [At, New] : Seen->After) {
      // AMDGPU's immediates are modifiers, which only follow their registers.
      if (P.isAmdgcn()) {
        if (Seen->Before[At] < New && Swaps < 2)
          Record.AlsoSwapped[Swaps][0] = At, Record.AlsoSwapped[Swaps++][1] = New;
        continue;
      }
      auto Map = mapOf(Opcode, Asked, *Seen, At);
      if (!Map || (!Map->empty() && Record.ImmediateMap != Absent)) {
        outs() << P.Insts->getName(Opcode) << " commutes by more than one immediate\n";
        return std::nullopt;
      }
      if (!Map->empty())
        Record.Immediate = At, Record.ImmediateMap = Maps.add(*Map);
    }
    return Record;
  }

public:
  CommuteLearner(Probe &P, Sampler &Samples, const std::vector<u16> &OurNumber, Lists<int16_t> &Maps)
      : P(P), Samples(Samples), OurNumber(OurNumber), Maps(Maps) {}

  // For each operand the partner that LLVM picks, and for a tied one every other partner after that.
  std::vector<CommuteRecord> of(unsigned Opcode) {
    const MCInstrDesc &Desc = P.Insts->get(Opcode);
    std::vector<CommuteRecord> Found;
    if (!Desc.isCommutable() || !isTargetSpecificOpcode(Opcode))
      return Found;
    for (unsigned Asked = Desc.getNumDefs(); Asked < Desc.getNumOperands(); ++Asked) {
      auto Picked = learn(Opcode, Asked, AnyPartner);
      if (!Picked)
        continue;
      Found.push_back(*Picked);
      if (Desc.getOperandConstraint(Asked, MCOI::TIED_TO) != -1)
        for (unsigned Partner = Desc.getNumOperands(); Partner-- > Desc.getNumDefs();)
          if (Partner != Asked && Partner != Picked->Partner)
            if (auto Record = learn(Opcode, Asked, Partner))
              Found.push_back(*Record);
    }
    return Found;
  }
};
