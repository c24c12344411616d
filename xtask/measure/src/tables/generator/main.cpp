// Writes what libLLVM knows about each target. Run by `cargo xtask tables`, which packs the files.
// Usage: generator FOLDER [TARGET...]
#include "processors.h"
#include "registers.h"
#include "llvm/Support/TargetSelect.h"

static void save(const std::string &Folder, const std::string &Name, const File &Tables) {
  std::error_code Error;
  raw_fd_ostream Out(Folder + "/" + Name + ".bin", Error);
  if (Error)
    fail(Folder + ": " + Error.message());
  Out << Tables.Bytes;
}

static File tablesOf(const TargetEntry &Entry) {
  auto P = Probe::open(Entry.Triples[0], "", Entry.OpcodeFeatures);
  if (!P)
    fail("LLVM cannot open " + Entry.Name);
  OpcodeList Opcodes = keptOpcodes(*P);
  File Out;
  Out.text(Entry.Name);
  writeOpcodes(Out, *P, Opcodes);
  writeRegisters(Out, *P->Regs);
  writeSubRegIndices(Out, *P->Regs);
  writeClasses(Out, *P->Regs);
  writeProcessors(Out, Entry, *P, Opcodes);
  return Out;
}

// The target-independent opcodes, and nothing after them.
static File genericTables() {
  auto P = Probe::open("lanai", "", "");
  if (!P)
    fail("LLVM cannot open lanai");
  OpcodeList Opcodes = keptOpcodes(*P);
  Opcodes.resize(TargetOpcode::GENERIC_OP_END + 1);
  File Out;
  Out.text("generic");
  writeOpcodes(Out, *P, Opcodes, /*WithClasses=*/false);
  return Out;
}

int main(int Count, char **Words) {
  if (Count < 2)
    fail("usage: generator FOLDER [TARGET...]");
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  catchRefusals();
  outs().SetUnbuffered();
  Strings Chosen(Words + 2, Words + Count);
  for (const std::string &Name : Chosen)
    if (none_of(Targets, [&](const TargetEntry &Entry) { return Entry.Name == Name; }))
      fail("no target is called " + Name);
  save(Words[1], "generic", genericTables());
  for (const TargetEntry &Entry : Targets)
    if (Chosen.empty() || is_contained(Chosen, Entry.Name))
      save(Words[1], Entry.Name, tablesOf(Entry));
}
