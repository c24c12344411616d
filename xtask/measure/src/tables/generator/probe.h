// An empty machine function on one subtarget, to ask LLVM's hooks about.
#pragma once

#include <csetjmp>
#include <csignal>

#include "file.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

inline sigjmp_buf *Escape = nullptr;

[[noreturn]] inline void escape() {
  if (!Escape)
    fail("LLVM stopped outside a probe");
  siglongjmp(*Escape, 1);
}

inline void catchRefusals() {
  install_fatal_error_handler([](void *, const char *, bool) { escape(); });
  struct sigaction Action = {};
  Action.sa_handler = [](int) { escape(); };
  Action.sa_flags = SA_NODEFER;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGFPE})
    sigaction(Signal, &Action, nullptr);
}

// A hook has no way to say "not on this processor" other than to crash. False if it did.
template <class Question> bool answers(Question Ask) {
  sigjmp_buf Here, *Outer = Escape;
  Escape = &Here;
  if (sigsetjmp(Here, 0) != 0) {
    Escape = Outer;
    return false;
  }
  Ask();
  Escape = Outer;
  return true;
}

struct Probe {
  LLVMContext Context;
  Module IR{"probe", Context};
  std::unique_ptr<TargetMachine> Machine;
  std::unique_ptr<MachineModuleInfo> Functions;
  MachineFunction *MF;
  MachineBasicBlock *Block;
  const TargetSubtargetInfo *Subtarget;
  const TargetRegisterInfo *Regs;
  const TargetInstrInfo *Insts;

  Probe(const std::string &TripleName, const std::string &Cpu, const std::string &Features) {
    Triple Parsed(Triple::normalize(TripleName));
    std::string Error;
    const Target *Found = TargetRegistry::lookupTarget(Parsed, Error);
    if (!Found)
      fail(Error);
    Machine.reset(Found->createTargetMachine(Parsed, Cpu, Features, TargetOptions(), std::nullopt));
    Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) { escape(); });
    IR.setDataLayout(Machine->createDataLayout());
    Functions = std::make_unique<MachineModuleInfo>(Machine.get());
    MF = &function(CallingConv::C);
    Subtarget = &MF->getSubtarget();
    Regs = Subtarget->getRegisterInfo();
    Insts = Subtarget->getInstrInfo();
    Block = MF->CreateMachineBasicBlock();
    MF->push_back(Block);
    MF->getRegInfo().freezeReservedRegs();
  }

  // Null if LLVM refuses the combination.
  static std::unique_ptr<Probe> open(const std::string &Triple, const std::string &Cpu,
                                     const std::string &Features) {
    Probe *Opened = nullptr;
    answers([&] { Opened = new Probe(Triple, Cpu, Features); });
    return std::unique_ptr<Probe>(Opened);
  }

  MachineFunction &function(CallingConv::ID Convention,
                            const std::map<std::string, std::string> &Attributes = {}) {
    auto *Type = FunctionType::get(Type::getVoidTy(Context), false);
    Function *F = Function::Create(Type, Function::ExternalLinkage, "f", IR);
    F->setCallingConv(Convention);
    for (const auto &[Key, Value] : Attributes)
      F->addFnAttr(Key, Value);
    return Functions->getOrCreateMachineFunction(*F);
  }

  bool isAmdgcn() const { return Machine->getTargetTriple().isAMDGCN(); }
};
