// Which constants fit inside an AMDGPU instruction, and what the others cost, for each kind of operand.
#pragma once

#include <set>

#include "sample.h"
#include "llvm/ADT/APFloat.h"

struct LiteralRecord {
  u16 InlineValues;
  u8 Kind, IgnoresHighHalf;
  u8 Cost[6];
};

// One value of each sort in `Literal::cost`; a symbol is the sixth.
constexpr int64_t LiteralSorts[] = {0x12345678, 0x87654321, -0x12345678, 0x1234567800000000, 0x123456789};

inline std::set<int64_t> inlineCandidates() {
  std::set<int64_t> Values;
  auto addAs = [&](unsigned Width, u64 Bits) {
    Values.insert(SignExtend64(Bits, Width));
    Values.insert(Bits & maskTrailingOnes<u64>(Width));
  };
  for (int Value = -17; Value <= 65; ++Value)
    for (unsigned Width : {16, 32, 64})
      addAs(Width, Value);
  for (const fltSemantics *Format :
       {&APFloat::IEEEhalf(), &APFloat::BFloat(), &APFloat::IEEEsingle(), &APFloat::IEEEdouble()})
    for (double Value : {0.0, 0.5, 1.0, 2.0, 4.0, 0.5 / numbers::pi})
      for (double Sign : {1.0, -1.0}) {
        APFloat Number(Sign * Value);
        bool Inexact;
        Number.convert(*Format, APFloat::rmNearestTiesToEven, &Inexact);
        APInt Bits = Number.bitcastToAPInt();
        // The hardware's 1/(2 pi) is not always the nearest number.
        for (int Off : {-1, 0, 1})
          addAs(Bits.getBitWidth(), Bits.getZExtValue() + Off);
      }
  return Values;
}

inline LiteralRecord learnLiteral(const Probe &P, MachineInstr &Inst, unsigned At, Lists<int64_t> &Values) {
  unsigned Plain = P.Insts->getInstSizeInBytes(Inst);
  auto costOf = [&](int64_t Value) {
    Inst.getOperand(At).ChangeToImmediate(Value);
    return P.Insts->getInstSizeInBytes(Inst) - Plain;
  };
  LiteralRecord Record = {};
  Record.Kind = Inst.getDesc().operands()[At].OperandType;
  Record.IgnoresHighHalf = costOf(0x1234567800000001) == 0;
  for (unsigned Sort = 0; Sort < std::size(LiteralSorts); ++Sort)
    Record.Cost[Sort] = costOf(LiteralSorts[Sort] | (Record.IgnoresHighHalf ? 0x1234567 : 0));
  static const std::set<int64_t> Candidates = inlineCandidates();
  std::vector<int64_t> Inline;
  for (int64_t Value : Candidates)
    if (Record.Cost[0] != 0 && costOf(Value) == 0)
      Inline.push_back(Value);
  Record.InlineValues = Values.add(Inline);
  // An index, because LLVM reads some symbols' bits as a number, and an address would vary.
  Inst.getOperand(At).ChangeToTargetIndex(1, 0);
  Record.Cost[5] = P.Insts->getInstSizeInBytes(Inst) - Plain;
  return Record;
}
