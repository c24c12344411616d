// Registers, subregister indices and classes: the facts that no processor changes.
#pragma once

#include "probe.h"

struct UnitRecord {
  u64 Lanes, AfterFirst;
};

struct Rotation {
  u64 Lanes, Left;
};

struct ClassRecord {
  u64 Lanes;
  u16 Members, FirstWord, MemberBits, Subclasses, Projections, HeldAt, Bank, WeightLimit;
  u8 Weight, Allocatable, DisjunctSubRegs, CoveredBySubRegs, Unused[4];
};

inline void writeRegisters(File &Out, const TargetRegisterInfo &Regs) {
  Strings Names{"noreg"};
  Lists<UnitRecord> Units;
  Lists<u16> Subs;
  std::vector<u16> FirstUnits{0}, UnitLists{Units.add({})}, IndexLists{Subs.add({})},
      DistanceLists = IndexLists;
  std::vector<u32> Allocatable;
  for (unsigned Reg = 1; Reg < Regs.getNumRegs(); ++Reg) {
    Names.push_back(StringRef(Regs.getName(Reg)).lower());
    unsigned First = unsigned(*Regs.regunits(Reg).begin());
    std::vector<UnitRecord> Own;
    for (MCRegUnitMaskIterator It(Reg, &Regs); It.isValid(); ++It)
      Own.push_back({(*It).second.getAsInteger(), u16(unsigned((*It).first) - First)});
    std::vector<Pair> Parts;
    for (MCSubRegIndexIterator It(Reg, &Regs); It.isValid(); ++It)
      Parts.push_back({u16(It.getSubRegIndex()), u16(It.getSubReg().id() - Reg)});
    std::sort(Parts.begin(), Parts.end());
    FirstUnits.push_back(narrow(First));
    UnitLists.push_back(Units.add(Own));
    std::vector<u16> Indices, Distances;
    for (auto [Index, Distance] : Parts)
      Indices.push_back(Index), Distances.push_back(Distance);
    IndexLists.push_back(Subs.add(Indices));
    DistanceLists.push_back(Subs.add(Distances));
    if (Regs.isInAllocatableClass(Reg))
      setBit(Allocatable, Reg);
  }
  std::vector<Pair> Roots(Regs.getNumRegUnits());
  for (unsigned Unit = 0; Unit < Roots.size(); ++Unit) {
    unsigned Count = 0;
    for (MCRegUnitRootIterator It(MCRegUnit(Unit), &Regs); It.isValid(); ++It)
      Roots[Unit][Count++] = *It;
  }
  Strings MaskNames;
  std::vector<u32> Masks;
  for (const char *Name : Regs.getRegMaskNames())
    MaskNames.push_back(StringRef(Name).lower());
  for (const u32 *Mask : Regs.getRegMasks())
    Masks.insert(Masks.end(), Mask, Mask + (Regs.getNumRegs() + 31) / 32);

  writeNames(Out, Names, Naming::Numbered);
  Out.array(FirstUnits);
  Out.array(UnitLists);
  Out.array(IndexLists);
  Out.array(DistanceLists);
  Units.write(Out);
  Subs.write(Out);
  Out.array(Roots);
  Out.array(Allocatable);
  writeNames(Out, MaskNames, Naming::Words);
  Out.array(Masks);
}

// A map between lane masks moves each lane on its own, so 64 questions describe it.
template <class Map> std::vector<Rotation> rotationsOf(Map Apply) {
  std::map<u64, u64> LanesByDistance;
  for (unsigned From = 0; From < 64; ++From) {
    u64 Image = Apply(LaneBitmask::getLane(From)).getAsInteger();
    for (unsigned To = 0; To < 64; ++To)
      if (Image >> To & 1)
        LanesByDistance[(To - From) % 64] |= u64(1) << From;
  }
  std::vector<Rotation> Rotations;
  for (auto [Left, Lanes] : LanesByDistance)
    Rotations.push_back({Lanes, Left});
  return Rotations;
}

inline void writeSubRegIndices(File &Out, const TargetRegisterInfo &Regs) {
  Strings Names;
  std::vector<u64> Lanes;
  std::vector<Pair> Bits, LaneMaps;
  std::vector<u16> Rows;
  Lists<u16> Compositions;
  Lists<Rotation> Rotations;
  for (unsigned Index = 0; Index < Regs.getNumSubRegIndices(); ++Index) {
    Names.push_back(Index ? Regs.getSubRegIndexName(Index) : "");
    Lanes.push_back(Index ? Regs.getSubRegIndexLaneMask(Index).getAsInteger() : ~u64(0));
    Bits.push_back(Index ? Pair{u16(Regs.getSubRegIdxOffset(Index)), u16(Regs.getSubRegIdxSize(Index))}
                         : Pair{0, Absent});
    std::vector<u16> Row;
    for (unsigned Inner = 1; Inner < Regs.getNumSubRegIndices(); ++Inner)
      Row.push_back(Regs.composeSubRegIndices(Index, Inner));
    Rows.push_back(Compositions.add(Row));
    auto Outward = [&](LaneBitmask Mask) { return Regs.composeSubRegIndexLaneMask(Index, Mask); };
    auto Inward = [&](LaneBitmask Mask) { return Regs.reverseComposeSubRegIndexLaneMask(Index, Mask); };
    LaneMaps.push_back({Rotations.add(rotationsOf(Outward)), Rotations.add(rotationsOf(Inward))});
  }
  writeNames(Out, Names, Naming::Numbered);
  Out.array(Lanes);
  Out.array(Bits);
  Out.array(Rows);
  Compositions.write(Out);
  Out.array(LaneMaps);
  Rotations.write(Out);
}

// For each class and index, the classes that hold that subregister of all its members.
inline std::vector<std::vector<std::vector<u32>>> projectionsOf(const TargetRegisterInfo &Regs) {
  std::vector Sets(Regs.getNumRegClasses(), std::vector<std::vector<u32>>(Regs.getNumSubRegIndices()));
  for (const TargetRegisterClass *Part : Regs.regclasses())
    for (SuperRegClassIterator It(Part, &Regs); It.isValid(); ++It)
      for (BitMaskClassIterator Whole(It.getMask(), Regs); Whole.isValid(); ++Whole)
        setBit(Sets[Whole.getID()][It.getSubReg()], Part->getID());
  return Sets;
}

// The widest of LLVM's pressure sets that a class counts against; they are ordered by size.
inline u16 bankOf(const TargetRegisterInfo &Regs, const TargetRegisterClass *Class) {
  u16 Bank = Absent;
  for (const int *Set = Regs.getRegClassPressureSets(Class); *Set != -1; ++Set)
    Bank = *Set;
  return Bank;
}

inline void writeClasses(File &Out, const TargetRegisterInfo &Regs) {
  Strings Names, Banks;
  std::vector<ClassRecord> Classes;
  Lists<u16> Steps, Rows;
  Lists<u32> Sets;
  Sets.add({});
  auto Projections = projectionsOf(Regs);
  for (const TargetRegisterClass *Class : Regs.regclasses()) {
    Names.push_back(StringRef(Regs.getRegClassName(Class)).lower());
    std::vector<u16> Members, Row;
    std::vector<u32> MemberBits, Subclasses, HeldAt;
    u16 Previous = 0;
    u16 FirstWord = Class->getNumRegs() ? *std::min_element(Class->begin(), Class->end()) / 32 : 0;
    for (u16 Reg : *Class) {
      Members.push_back(Reg - std::exchange(Previous, Reg));
      setBit(MemberBits, Reg - FirstWord * 32);
    }
    for (BitMaskClassIterator Sub(Class->getSubClassMask(), Regs); Sub.isValid(); ++Sub)
      setBit(Subclasses, Sub.getID());
    for (SuperRegClassIterator It(Class, &Regs); It.isValid(); ++It)
      setBit(HeldAt, It.getSubReg());
    for (const auto &Set : Projections[Class->getID()])
      Row.push_back(Sets.add(Set));
    while (!Row.empty() && Row.back() == 0)
      Row.pop_back();
    Classes.push_back({Class->getLaneMask().getAsInteger(),
                       Steps.add(Members),
                       FirstWord,
                       Sets.add(MemberBits),
                       Sets.add(Subclasses),
                       Rows.add(Row),
                       Sets.add(HeldAt),
                       bankOf(Regs, Class),
                       u16(Regs.getRegClassWeight(Class).WeightLimit),
                       u8(Regs.getRegClassWeight(Class).RegWeight),
                       Class->isAllocatable(),
                       Class->HasDisjunctSubRegs,
                       Class->CoveredBySubRegs,
                       {}});
  }
  for (unsigned Set = 0; Set < Regs.getNumRegPressureSets(); ++Set)
    Banks.push_back(Regs.getRegPressureSetName(Set));
  writeNames(Out, Names, Naming::Words);
  Out.array(Classes);
  Steps.write(Out);
  Rows.write(Out);
  Sets.write(Out);
  writeNames(Out, Banks, Naming::Words);
}
