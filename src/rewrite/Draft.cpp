#include "rewrite/Draft.h"

#include "nest/Simplify.h"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace gangway {
namespace {

bool isIdle(const Loop &loop) {
  const BasicBlock *exit = loop.getUniqueExitBlock();
  return exit && exit->phis().empty() && loop.isLoopSimplifyForm() &&
         all_of(loop.blocks(), [&](const BasicBlock *block) {
           return none_of(*block, [&](const Instruction &each) {
             return hasEffect(each) || any_of(each.users(), [&](const User *user) {
                      return !loop.contains(cast<Instruction>(user));
                    });
           });
         });
}

bool removeIdleLoop(Function &function) {
  DominatorTree dominators;
  LoopInfo cycles;
  simplifyLoops(function, dominators, cycles);
  for (Loop *loop : cycles.getLoopsInPreorder())
    if (isIdle(*loop)) {
      deleteDeadLoop(loop, &dominators, nullptr, &cycles);
      return true;
    }
  return false;
}

} // namespace

LoopParts::LoopParts(PHINode &counter)
    : counter(&counter), test(&testOf(counter)), header(counter.getParent()),
      body(header->getTerminator()->getSuccessor(0)),
      exit(header->getTerminator()->getSuccessor(1)) {
  const unsigned entering = isa<Constant>(counter.getIncomingValue(0)) ? 0 : 1;
  preheader = counter.getIncomingBlock(entering);
  increment = cast<Instruction>(counter.getIncomingValue(1 - entering));
}

Value *Draft::copyOf(Value *value) {
  if (!copy)
    copy = copyRegionFunction(nest.function, copies);
  return isa<Constant>(value) ? value : static_cast<Value *>(copies.lookup(value));
}

void Draft::repeat(const CountedLoop &loop, ValueToValueMapTy &values) {
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock *block : loop.cycle->blocks()) {
    BasicBlock *first = (*this)[block];
    values[first] = blocks.emplace_back(CloneBasicBlock(first, values, "", copy));
  }
  remapInstructionsInBlocks(blocks, values);
}

void Draft::repeatAfter(const CountedLoop &loop, ValueToValueMapTy &values) {
  const LoopParts parts = partsOf(loop);
  BasicBlock *between = BasicBlock::Create(copy->getContext(), "", copy);
  values[parts.preheader] = between;
  repeat(loop, values);
  BranchInst::Create(cast<BasicBlock>(values[parts.header]), between);
  parts.header->getTerminator()->setSuccessor(1, between);
}

Value *Draft::emit(IRBuilderBase &builder, const Polynomial &polynomial) {
  return polynomial.emit(builder, [&](Value *atom) { return copyOf(atom); });
}

void Draft::leaveUnwritten(const Object &object) {
  if (object.capture && object.capture->scratch == Capture::Scratch::IfAbsent)
    versions.absent.insert(object.capture);
}

void Draft::remark(const CountedLoop &loop, std::string text) {
  const unsigned line = loop.location.line;
  if (none_of(versions.remarks,
              [&](const Remark &each) { return each.line == line && each.text == text; }))
    versions.remarks.push_back({line, std::move(text)});
}

Function *Draft::finish() {
  for (bool changed = copy; changed; changed = removeIdleLoop(*copy))
    removeDeadCode(*copy);
  return copy;
}

} // namespace gangway
