// Compiles IR as llc does, and prints which pass made each move, spill and reload that reaches the end of
// the pipeline. Pass -stop-before=postrapseudos.
//
// It looks at LLVM's instructions in memory after every pass, and shares nothing with lanescope. Each one of
// interest is marked, since a new instruction may reuse the address of an erased one. It also gets a debug
// location of its own, which LLVM hands on when it duplicates or expands the instruction.

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

codegen::RegisterCodeGenFlags codegenFlags;
cl::opt<std::string> inputPath(cl::Positional, cl::Required);
cl::opt<std::string> triple("mtriple");

// A comment flag that no target uses, and that a new instruction does not inherit.
constexpr uint8_t Mark = 0x80;
// Above the lines of any source file.
constexpr unsigned FirstTagLine = 10'000'000;

struct Tag {
  StringRef kind;
  std::string pass;
};

std::vector<Tag> tags;
DenseMap<const MachineInstr *, unsigned> tagOf;
DISubprogram *anyScope;

StringRef opcode(const MachineInstr &inst) {
  return inst.getMF()->getSubtarget().getInstrInfo()->getName(inst.getOpcode());
}

const Tag *inheritedTag(const MachineInstr &inst) {
  unsigned line = inst.getDebugLoc() ? inst.getDebugLoc().getLine() : 0;
  return line >= FirstTagLine ? &tags[line - FirstTagLine] : nullptr;
}

// Empty for any other instruction.
StringRef kindOf(const MachineInstr &inst) {
  if (inst.isCopy()) return "move";
  if (inst.isBundle()) return "";
  if (opcode(inst) == "SI_SPILL_S32_TO_VGPR") return "spill";
  if (opcode(inst) == "SI_RESTORE_S32_FROM_VGPR") return "reload";
  if (const Tag *tag = inheritedTag(inst); tag && tag->kind != "move" && opcode(inst).starts_with("V_ACCVGPR_"))
    return tag->kind;
  StringRef kind;
  for (const MachineMemOperand *access : inst.memoperands()) {
    auto *object = dyn_cast_or_null<FixedStackPseudoSourceValue>(access->getPseudoValue());
    int index = object ? object->getFrameIndex() : -1;
    if (index >= 0 && inst.getMF()->getFrameInfo().isSpillSlotObjectIndex(index))
      kind = access->isStore() || kind == "spill" ? "spill" : "reload";
  }
  return kind;
}

struct Tagger : MachineFunctionPass {
  static inline char ID;
  std::string pass;
  bool isLast = false;

  explicit Tagger(std::string pass) : MachineFunctionPass(ID), pass(std::move(pass)) {}

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  // A neighbour's location is handed on too, so it counts only for a duplicate or for expanded spill code.
  bool inherits(const Tag *tag, StringRef kind, const DenseSet<const Tag *> &survivors) const {
    bool duplicates = StringRef(pass).contains("tailduplication");
    return tag && tag->kind == kind && (duplicates || (kind != "move" && pass != "greedy" && !survivors.count(tag)));
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    std::vector<std::pair<MachineInstr *, StringRef>> found;
    DenseSet<const Tag *> survivors;
    tags.reserve(tags.size() + function.getInstructionCount());
    auto isKnown = [](const MachineInstr &inst, StringRef kind) {
      return (inst.getAsmPrinterFlags() & Mark) && tags[tagOf.lookup(&inst)].kind == kind;
    };
    for (MachineBasicBlock &block : function)
      for (MachineInstr &inst : block.instrs()) {
        StringRef kind = kindOf(inst);
        if (kind.empty()) inst.clearAsmPrinterFlag(MachineInstr::CommentFlag(Mark));
        else found.push_back({&inst, kind});
        if (!kind.empty() && isKnown(inst, kind)) survivors.insert(&tags[tagOf[&inst]]);
      }
    DISubprogram *scope = function.getFunction().getSubprogram();
    for (auto [inst, kind] : found) {
      if (!isKnown(*inst, kind)) {
        const Tag *parent = inheritedTag(*inst);
        tagOf[inst] = tags.size();
        tags.push_back({kind, inherits(parent, kind, survivors) ? parent->pass : pass});
        inst->setAsmPrinterFlag(Mark);
      }
      inst->setDebugLoc(DILocation::get(anyScope->getContext(), FirstTagLine + tagOf[inst], 0, scope ? scope : anyScope));
      if (isLast)
        outs() << function.getName() << '\t' << kind << '\t' << opcode(*inst) << '\t' << tags[tagOf[inst]].pass << '\n';
    }
    return false;
  }
};

struct TaggingManager : legacy::PassManager {
  Tagger *last = nullptr;

  void add(Pass *pass) override {
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    std::string name = info ? info->getPassArgument().str() : pass->getPassName().str();
    bool isEnd = name == "mir-printer" || StringRef(name).starts_with("Free");
    bool isTagged = pass->getPassKind() == PT_Function && !isEnd && (last || StringRef(name).ends_with("-isel"));
    PassManager::add(pass);
    if (isTagged) PassManager::add(last = new Tagger(name));
  }
};

} // namespace

int main(int argc, char **argv) {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  PassRegistry &registry = *PassRegistry::getPassRegistry();
  for (auto initialise : {initializeCore, initializeCodeGen, initializeScalarOpts, initializeVectorization, initializeTransformUtils})
    initialise(registry);
  cl::ParseCommandLineOptions(argc, argv);

  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIRFile(inputPath, problem, context);
  if (!module) return problem.print(argv[0], errs()), 1;
  Triple wanted(triple.empty() ? module->getTargetTriple() : Triple(Triple::normalize(triple)));
  std::string error, cpu = codegen::getCPUStr(), features = codegen::getFeaturesStr();
  const Target *target = TargetRegistry::lookupTarget(wanted, error);
  if (!target) return errs() << error << '\n', 1;
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      wanted, cpu, features, codegen::InitTargetOptionsFromCodeGenFlags(wanted), codegen::getExplicitRelocModel()));
  module->setTargetTriple(wanted);
  module->setDataLayout(machine->createDataLayout());
  codegen::setFunctionAttributes(cpu, features, *module);

  Module other("tags", context);
  DIBuilder builder(other);
  DIFile *file = builder.createFile("tags", "");
  anyScope = builder.createFunction(file, "tags", "", file, 0, nullptr, 0);

  TaggingManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(wanted));
  raw_null_ostream nowhere;
  if (machine->addPassesToEmitFile(passes, nowhere, nullptr, CodeGenFileType::Null) || !passes.last) return 1;
  passes.last->isLast = true;
  passes.run(*module);
}
