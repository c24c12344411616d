// The building blocks of a table file. core/mir/src/tables/format.rs reads them, in the same order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

#include "llvm/Support/raw_ostream.h"

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using Pair = std::array<u16, 2>;
using Strings = std::vector<std::string>;

constexpr u16 Absent = 0xFFFF;

[[noreturn]] inline void fail(const std::string &Why) {
  llvm::outs() << "error: " << Why << '\n';
  _Exit(1);
}

inline u16 narrow(size_t Value) {
  if (Value >= Absent)
    fail("a table has outgrown its 16-bit indices");
  return Value;
}

template <class T> std::string bytesOf(const std::vector<T> &Items) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would make the output vary");
  return std::string(reinterpret_cast<const char *>(Items.data()), Items.size() * sizeof(T));
}

struct File {
  std::string Bytes;

  template <class T> void array(const std::vector<T> &Items) {
    std::string Data = bytesOf(Items);
    Bytes += bytesOf(std::vector<u64>{Data.size()}) + Data;
    Bytes.resize((Bytes.size() + 7) / 8 * 8);
  }

  void text(const std::string &Text) { array(std::vector<char>(Text.begin(), Text.end())); }
};

// Numbered lists, each distinct one stored once.
template <class T> struct Lists {
  std::vector<u32> Bounds{0};
  std::vector<T> Items;
  std::map<std::string, u16> Known;

  u16 add(const std::vector<T> &List) {
    auto [Entry, IsNew] = Known.try_emplace(bytesOf(List), narrow(Known.size()));
    if (IsNew) {
      Items.insert(Items.end(), List.begin(), List.end());
      Bounds.push_back(Items.size());
    }
    return Entry->second;
  }

  void write(File &Out) const {
    Out.array(Bounds);
    Out.array(Items);
  }
};

// Numbered records, each distinct one stored once.
template <class T> struct Records {
  Lists<T> Singles;

  u16 add(const T &Record) { return Singles.add({Record}); }
  void write(File &Out) const { Out.array(Singles.Items); }
};

inline void setBit(std::vector<u32> &Bits, unsigned Index) {
  Bits.resize(std::max<size_t>(Bits.size(), Index / 32 + 1));
  Bits[Index / 32] |= 1u << Index % 32;
}

// Numbered names (`v9`, `v10`) stay in their own order if length is compared first, and tuples
// (`v0_v1`, `v1_v2`) can share their text.
enum class Naming { Words, Numbered };

// Where `Name` starts in `Text`, after appending as little as possible.
inline u32 shareText(std::string &Text, const std::string &Name) {
  if (size_t Found = Text.find(Name); Found != std::string::npos)
    return Found;
  size_t Shared = std::min(Name.size(), Text.size());
  while (Text.compare(Text.size() - Shared, Shared, Name, 0, Shared) != 0)
    --Shared;
  Text += Name.substr(Shared);
  return Text.size() - Name.size();
}

inline void writeNames(File &Out, const Strings &Names, Naming Style) {
  bool Numbered = Style == Naming::Numbered;
  std::vector<u16> Order(Names.size()), Lengths;
  std::iota(Order.begin(), Order.end(), 0);
  std::stable_sort(Order.begin(), Order.end(), [&](u16 A, u16 B) {
    if (Numbered && Names[A].size() != Names[B].size())
      return Names[A].size() < Names[B].size();
    return Names[A] < Names[B];
  });
  for (size_t Rank = 0; Rank < Order.size(); ++Rank)
    Order[Rank] -= Rank;

  std::string Text;
  std::vector<u32> Starts;
  if (Numbered) {
    Starts.resize(Names.size());
    for (bool Tuples : {true, false})
      for (size_t I = 0; I < Names.size(); ++I)
        if ((std::count(Names[I].begin(), Names[I].end(), '_') > 1) == Tuples)
          Starts[I] = shareText(Text, Names[I]);
  }
  for (size_t I = 0; I < Names.size(); ++I) {
    Lengths.push_back(Names[I].size());
    if (!Numbered)
      Text += Names[I] + '\n';
  }
  Out.array(std::vector<u8>{Numbered});
  Out.text(Text);
  Out.array(Starts);
  Out.array(Lengths);
  Out.array(Order);
}
