// Features, processors, and the trees that lead from them to a profile.
#pragma once

#include <random>

#include "behaviour.h"
#include "profiles.h"
#include "targets.h"
#include "trees.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

struct ProcessorRecord {
  u16 Features, Tuning, Behaviour;
};

// Our number of a feature is its place in LLVM's list of names.
inline std::vector<u16> featuresIn(const Probe &P, const FeatureBitset &Bits) {
  std::vector<u16> Found;
  for (auto [Number, Feature] : enumerate(P.Subtarget->getAllProcessorFeatures()))
    if (Bits[Feature.Value])
      Found.push_back(Number);
  return Found;
}

// The first is empty: no processor given. Aliases count as processors.
inline Strings processorNames(const Probe &P) {
  std::set<std::string> Names{""};
  for (const SubtargetSubTypeKV &Processor : P.Subtarget->getAllProcessorDescriptions())
    Names.insert(Processor.Key);
  if (P.Machine->getTargetTriple().isAArch64())
    for (const AArch64::Alias &Alias : AArch64::CpuAliases)
      Names.insert(Alias.AltName.str());
  return {Names.begin(), Names.end()};
}

// The features that only `tune-cpu` brings.
inline FeatureBitset tuningOf(const Probe &P) {
  StringRef Name = P.Subtarget->getTuneCPU();
  if (P.Machine->getTargetTriple().isAArch64())
    Name = AArch64::resolveCPUAlias(Name);
  for (const SubtargetSubTypeKV &Processor : P.Subtarget->getAllProcessorDescriptions())
    if (Name == Processor.Key)
      return Processor.TuneImplies.getAsBitset();
  return {};
}

// Finds out what a profile depends on, by trying subtargets until a fresh round of them holds no surprise.
class ProfileSurvey {
  static constexpr unsigned Rounds = 12, RoundSize = 400;

  const TargetEntry &Entry;
  const Strings &Features, &Names;
  Profiles &Learned;
  std::vector<Example> Examples;
  std::mt19937 Random;

  struct Subtarget {
    unsigned Triple, Cpu;
    std::vector<u16> Has;
  };
  std::vector<Subtarget> Plain;

  // Tests are numbered as `Processors::profile` reads them.
  bool tryOut(const Subtarget &Base, const std::set<u16> &Toggled, bool Denies = false) {
    Example One{BitVector(2 * Features.size() + Entry.Triples.size() + Names.size()), {}};
    Strings Changes;
    for (u16 Feature : Toggled) {
      bool Denied = Denies || is_contained(Base.Has, Feature) || (Toggled.size() > 1 && Random() % 4 == 0);
      Changes.push_back((Denied ? "-" : "+") + Features[Feature]);
      One.Passes[Features.size() + Entry.Triples.size() + Names.size() + Feature] = Denied;
    }
    auto P = Probe::open(Entry.Triples[Base.Triple], Names[Base.Cpu], join(Changes, ","));
    if (!P || !answers([&] { One.Facts = Learned.learn(*P); }))
      return false;
    for (u16 Feature : featuresIn(*P, P->Subtarget->getFeatureBits()))
      One.Passes.set(Feature);
    One.Passes.set(Features.size() + Base.Triple);
    One.Passes.set(Features.size() + Entry.Triples.size() + Base.Cpu);
    Examples.push_back(One);
    return true;
  }

  // The engine reads `reserve-REGISTER` by its name; here each would double a tree.
  bool isWorthTrying(u16 Feature) const {
    StringRef Name = Features[Feature];
    return !Name.starts_with("reserve-") && !Name.starts_with("call-saved-");
  }

  std::vector<u16> askedBy(const Forest &Trees) const {
    std::vector<u16> Asked;
    for (u16 Feature = 0; Feature < Features.size(); ++Feature)
      if (isWorthTrying(Feature) && (Trees.Tests.count(Feature) || Features[Feature] == "xnack"))
        Asked.push_back(Feature);
    return Asked;
  }

  std::set<u16> someFeatures(const Forest &Trees) {
    std::vector<u16> Asked = askedBy(Trees);
    std::set<u16> Chosen;
    for (unsigned Left = Features.empty() ? 0 : 1 + Random() % 3; Left; --Left) {
      bool Any = Asked.empty() || Random() % 4 == 0;
      if (u16 Feature = Any ? Random() % Features.size() : Asked[Random() % Asked.size()]; isWorthTrying(Feature))
        Chosen.insert(Feature);
    }
    return Chosen;
  }

public:
  ProfileSurvey(const TargetEntry &Entry, const Strings &Features, const Strings &Names, Profiles &Learned)
      : Entry(Entry), Features(Features), Names(Names), Learned(Learned) {}

  void addProcessor(unsigned Triple, unsigned Cpu, const std::vector<u16> &Has) {
    if (tryOut({Triple, Cpu, Has}, {}))
      Plain.push_back({Triple, Cpu, Has});
  }

  Forest finish() {
    auto Poorer = [](const Subtarget &A, const Subtarget &B) { return A.Has.size() < B.Has.size(); };
    for (const Subtarget &Base : {Plain[0], *std::max_element(Plain.begin(), Plain.end(), Poorer)})
      for (u16 Feature = 0; Feature < Features.size(); ++Feature)
        if (isWorthTrying(Feature))
          tryOut(Base, {Feature});
    Forest First(Examples);
    for (const Subtarget &Base : Plain)
      for (u16 Feature : askedBy(First)) {
        tryOut(Base, {Feature});
        if (!is_contained(Base.Has, Feature) && Features[Feature] == "xnack")
          tryOut(Base, {Feature}, /*Denies=*/true);
      }
    for (unsigned Round = 1;; ++Round) {
      Forest Trees(Examples);
      unsigned Tried = 0, Missed = 0;
      for (unsigned Left = RoundSize; Left; --Left)
        if (tryOut(Plain[Random() % Plain.size()], someFeatures(Trees)))
          ++Tried, Missed += !Trees.predicts(Examples.back());
      if (Missed && Round < Rounds)
        continue;
      outs() << Entry.Name << ": " << Examples.size() << " subtargets; of the last " << Tried << ", " << Missed
             << " were not foreseen\n";
      return Forest(Examples);
    }
  }
};

inline void writeProcessors(File &Out, const TargetEntry &Entry, Probe &First, const OpcodeList &Opcodes) {
  Strings FeatureNames, Names = processorNames(First);
  Lists<u16> Numbers;
  std::vector<u16> Implied;
  for (const SubtargetFeatureKV &Feature : First.Subtarget->getAllProcessorFeatures()) {
    FeatureNames.push_back(Feature.Key);
    Implied.push_back(Numbers.add(featuresIn(First, Feature.Implies.getAsBitset())));
  }

  Profiles Learned(First, Opcodes);
  ProfileSurvey Survey(Entry, FeatureNames, Names, Learned);
  Behaviours Behaviour(First, Opcodes);
  Behaviour.learn(First);
  std::map<std::string, u16> Columns;
  std::vector<ProcessorRecord> Processors;
  for (auto [TripleNumber, Triple] : enumerate(Entry.Triples))
    for (auto [CpuNumber, Cpu] : enumerate(Names)) {
      auto Default = Probe::open(Triple, Cpu, "");
      if (!Default && Cpu.empty())
        fail("LLVM cannot open " + Triple);
      if (!Default) {
        Processors.push_back({Absent, Absent, Absent});
        continue;
      }
      std::vector<u16> Has = featuresIn(*Default, Default->Subtarget->getFeatureBits());
      Survey.addProcessor(TripleNumber, CpuNumber, Has);
      // Only AMDGPU gives one opcode a different encoding on each processor.
      std::string Actual = Default->Subtarget->getCPU().str();
      if (First.isAmdgcn() && !Columns.count(Actual))
        Columns[Actual] = Behaviour.learn(*Default);
      Processors.push_back({Numbers.add(Has), Numbers.add(featuresIn(*Default, tuningOf(*Default))), Columns[Actual]});
    }
  Forest Trees = Survey.finish();

  const MCAsmInfo &Syntax = *First.Machine->getMCAsmInfo();
  Out.text(Syntax.getSeparatorString());
  Out.text(Syntax.getCommentString().str());
  writeNames(Out, Entry.Triples, Naming::Words);
  writeNames(Out, FeatureNames, Naming::Words);
  Out.array(Implied);
  writeNames(Out, Names, Naming::Words);
  Out.array(Processors);
  Numbers.write(Out);
  Trees.write(Out);
  Learned.write(Out);
  Behaviour.write(Out);
}
