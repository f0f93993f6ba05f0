// The native peer: the edits of suites/edits.js, made through LLVM's SandboxIR.
// Usage: sandboxir FILE SECONDS EDIT GROUP, where GROUP is how many edits a checkpoint has. It prints a JSON object.
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/SandboxIR/Context.h"
#include "llvm/SandboxIR/Function.h"
#include "llvm/SandboxIR/Instruction.h"
#include "llvm/Support/SourceMgr.h"
#include <algorithm>
#include <chrono>
#include <cstdio>

namespace sb = llvm::sandboxir;
using Clock = std::chrono::steady_clock;

static void moveSite(sb::Instruction *site, sb::Context &) { site->moveBefore(site->getParent()->getTerminator()); }

static void setSite(sb::Instruction *site, sb::Context &) { site->setOperand(1, site->getOperand(0)); }

static void eraseSite(sb::Instruction *site, sb::Context &) {
  site->replaceAllUsesWith(site->getOperand(0));
  site->eraseFromParent();
}

static void rewriteSite(sb::Instruction *site, sb::Context &context) {
  site->replaceAllUsesWith(sb::BinaryOperator::create(sb::Instruction::Opcode::Xor, site->getOperand(0),
                                                      site->getOperand(1), site->getIterator(), context));
  site->eraseFromParent();
}

static std::string textOf(const llvm::Module &module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

static std::vector<const llvm::Use *> useListsOf(const llvm::Module &module) {
  std::vector<const llvm::Use *> uses;
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      for (const llvm::Use &use : instruction.uses()) uses.push_back(&use);
  return uses;
}

static void measure(const char *file, double seconds, void (*edit)(sb::Instruction *, sb::Context &), size_t group) {
  llvm::LLVMContext llvmContext;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file, error, llvmContext);
  if (!module) {
    error.print("sandboxir", llvm::errs());
    std::exit(1);
  }
  sb::Context context(llvmContext);
  std::vector<sb::Instruction *> sites;
  for (llvm::Function &function : *module) {
    if (function.isDeclaration()) continue;
    context.createFunction(&function);
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (instruction.isBinaryOp() && instruction.getType()->isIntegerTy())
        sites.push_back(llvm::cast<sb::Instruction>(context.getValue(&instruction)));
  }

  size_t events = 0;
  context.registerCreateInstrCallback([&](sb::Instruction *) { events++; });
  context.registerEraseInstrCallback([&](sb::Instruction *) { events++; });
  context.registerMoveInstrCallback([&](sb::Instruction *, const sb::BBIterator &) { events++; });
  context.registerSetUseCallback([&](const sb::Use &, sb::Value *) { events++; });

  const std::string text = textOf(*module);
  const auto uses = useListsOf(*module);
  std::vector<double> times;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  while (times.size() < 5 || times.size() % 2 == 0 || Clock::now() < deadline) {
    const auto start = Clock::now();
    for (size_t first = 0; first < sites.size(); first += group) {
      context.save();
      for (size_t at = first; at < std::min(first + group, sites.size()); at++) edit(sites[at], context);
      context.revert();
    }
    times.push_back(std::chrono::duration<double, std::nano>(Clock::now() - start).count() / sites.size());
  }
  std::sort(times.begin(), times.end());
  std::printf("{\"sites\":%zu,\"events\":%zu,\"time\":%f,\"text\":%d,\"uses\":%d}\n", sites.size(),
              events / times.size(), times[times.size() / 2], textOf(*module) == text, useListsOf(*module) == uses);
}

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  const std::string name = argv[3];
  const auto edit = name == "move" ? moveSite : name == "set" ? setSite : name == "erase" ? eraseSite : rewriteSite;
  measure(argv[1], std::atof(argv[2]), edit, std::atol(argv[4]));
}
