#include "plan/FunctionPlan.h"

#include <llvm/ADT/PostOrderIterator.h>

using namespace llvm;

namespace gangway {
namespace {

using Kind = Step::Kind;

class StepLister {
public:
  explicit StepLister(FunctionPlan &plan) : plan(plan) {
    for (const RegionPlan &region : plan.regions)
      starts[region.region->construct.position] = {.kind = Kind::Begin, .region = &region};
    for (const DataDirective &directive : plan.directives) {
      starts[directive.construct.position] = {.kind = directive.selectsDevice() ? Kind::SelectDevice
                                                                                : Kind::Begin,
                                              .directive = &directive};
      for (const Instruction *end : directive.ends)
        starts[end] = {.kind = Kind::Resume, .directive = &directive};
    }
  }

  void run() {
    DenseMap<const BasicBlock *, Step *> firsts;
    std::vector<Step *> lasts;
    for (BasicBlock *block : ReversePostOrderTraversal(plan.function)) {
      open.clear();
      firsts[block] = addBlock(*block);
      lasts.push_back(&plan.steps.back());
    }
    for (Step *step : lasts)
      for (const BasicBlock *successor : successors(step->last))
        if (!is_contained(step->next, firsts[successor]))
          step->next.push_back(firsts[successor]);
  }

private:
  Step &add(const Step &step) {
    Step &added = plan.steps.emplace_back(step);
    for (Step *before : open)
      before->next.push_back(&added);
    open = {&added};
    return added;
  }

  /// Returns the block's first step. Its last is always Host, since it holds the terminator.
  Step *addBlock(BasicBlock &block) {
    Step *first = nullptr;
    Step *host = nullptr;
    for (Instruction &instruction : block) {
      Step *step = host;
      if (const auto start = starts.find(&instruction); start != starts.end()) {
        start->second.position = &instruction;
        step = &addChain(start->second);
        host = nullptr;
      } else {
        if (!host)
          step = host = &add({.kind = Kind::Host, .position = &instruction});
        host->last = &instruction;
      }
      first = first ? first : step;
    }
    return first;
  }

  Step &addChain(const Step &start) {
    Step &first = add(start);
    if (start.region)
      addRegion(*start.region);
    else if (start.kind != Kind::SelectDevice)
      addDirective(*start.directive, start.kind == Kind::Resume);
    return first;
  }

  void addRegion(const RegionPlan &region) {
    const auto addWork = [&](const RegionPlan &each) {
      for (const Kind kind : {Kind::Map, Kind::Launch, Kind::Unmap, Kind::Wait})
        add({.kind = kind, .region = &each});
      return open.front();
    };
    if (!region.inMemory) {
      addWork(region);
      return;
    }
    Step &test = add({.kind = Kind::TestAliases, .region = &region});
    Step *usual = addWork(region);
    open = {&test};
    open = {usual, addWork(*region.inMemory)};
  }

  void addDirective(const DataDirective &directive, bool isEnd) {
    if (directive.effect == DataDirective::Effect::Map)
      add({.kind = isEnd ? Kind::Unmap : Kind::Map, .directive = &directive});
    else if (directive.effect != DataDirective::Effect::None)
      add({.kind = Kind::Transfer, .directive = &directive});
    add({.kind = Kind::Wait, .directive = &directive});
  }

  FunctionPlan &plan;
  DenseMap<const Instruction *, Step> starts; ///< The first step of each chain, by its marker.
  std::vector<Step *> open;                   ///< Those that the next step follows.
};

} // namespace

void listSteps(FunctionPlan &plan) { StepLister(plan).run(); }

} // namespace gangway
