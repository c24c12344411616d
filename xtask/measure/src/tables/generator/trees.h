// Decision trees, grown from examples: which fact holds on which subtarget.
#pragma once

#include <cmath>
#include <set>

#include "file.h"
#include "llvm/ADT/BitVector.h"

// A leaf has no test, and its answer in `Yes`.
struct NodeRecord {
  u16 Test, Yes, No;
};

struct Example {
  llvm::BitVector Passes;
  std::vector<u16> Facts;
};

class Forest {
  using Examples = std::vector<const Example *>;

  Records<NodeRecord> Nodes;

  static double disorder(const std::map<u16, unsigned> &Counts) {
    double All = 0, Sum = 0;
    for (auto [Answer, Count] : Counts)
      All += Count, Sum += Count * std::log(Count);
    return All * std::log(All) - Sum;
  }

  // The test that tells most about the fact, if any divides the examples.
  static u16 bestTest(const Examples &Seen, unsigned Fact) {
    u16 Best = Absent;
    double Least = INFINITY;
    for (unsigned Test = 0; Test < Seen[0]->Passes.size(); ++Test) {
      std::map<u16, unsigned> Counts[2];
      for (const Example *One : Seen)
        ++Counts[One->Passes[Test]][One->Facts[Fact]];
      if (Counts[0].empty() || Counts[1].empty())
        continue;
      if (double Left = disorder(Counts[0]) + disorder(Counts[1]); Left < Least - 1e-6)
        Best = Test, Least = Left;
    }
    return Best;
  }

  u16 grow(const Examples &Seen, unsigned Fact) {
    u16 Answer = Seen[0]->Facts[Fact], Test = Absent;
    if (!llvm::all_of(Seen, [&](const Example *One) { return One->Facts[Fact] == Answer; }))
      Test = bestTest(Seen, Fact);
    if (Test == Absent)
      return Nodes.add({Absent, Answer, Absent});
    Tests.insert(Test);
    Examples Sides[2];
    for (const Example *One : Seen)
      Sides[One->Passes[Test]].push_back(One);
    return Nodes.add({Test, grow(Sides[1], Fact), grow(Sides[0], Fact)});
  }

public:
  std::vector<u16> Roots;
  // Those that some tree asks.
  std::set<u16> Tests;

  explicit Forest(const std::vector<Example> &All) {
    Examples Seen;
    for (const Example &One : All)
      Seen.push_back(&One);
    for (unsigned Fact = 0; Fact < All[0].Facts.size(); ++Fact)
      Roots.push_back(grow(Seen, Fact));
  }

  bool predicts(const Example &One) const {
    for (unsigned Fact = 0; Fact < Roots.size(); ++Fact) {
      NodeRecord Node = Nodes.Singles.Items[Roots[Fact]];
      while (Node.Test != Absent)
        Node = Nodes.Singles.Items[One.Passes[Node.Test] ? Node.Yes : Node.No];
      if (Node.Yes != One.Facts[Fact])
        return false;
    }
    return true;
  }

  void write(File &Out) const {
    Out.array(Roots);
    Nodes.write(Out);
  }
};
