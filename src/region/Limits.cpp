#include "region/Limits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr size_t mostItems = 2048;
constexpr unsigned deepestNest = 32;

} // namespace

bool checkLimits(const Directive &directive, Diagnostics &diagnostics) {
  const size_t items = std::max(directive.clauses.size(), directive.variables.size());
  if (items > mostItems)
    diagnostics.error(directive.location,
                      formatv("this directive names or uses {0} variables, and the limit is {1}; "
                              "share them among several directives",
                              items, mostItems));
  return items <= mostItems;
}

bool checkLimits(const Region &region, Diagnostics &diagnostics) {
  const LoopInfo loops((DominatorTree(*region.function)));
  unsigned depth = 0;
  for (const Loop *loop : loops.getLoopsInPreorder())
    depth = std::max(depth, loop->getLoopDepth());
  if (depth > deepestNest)
    diagnostics.error(region.construct.location,
                      formatv("this construct has loops {0} deep, with those of its callees, and "
                              "the limit is {1}; move the outer ones out of it",
                              depth, deepestNest));
  return depth <= deepestNest;
}

} // namespace gangway
