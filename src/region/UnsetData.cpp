#include "region/UnsetData.h"

#include "analysis/Coverage.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// The compute constructs that `data` starts with, up to a call, a branch or another directive.
std::vector<const Marker *> constructsAtStartOf(const Marker &data, ArrayRef<Marker> markers) {
  std::vector<const Marker *> found;
  for (const Instruction *at = data.call->getNextNode(); at;) {
    const auto *marker = find_if(markers, [&](const Marker &each) { return each.call == at; });
    if (marker != markers.end() && marker->directive.isCompute() && !marker->ends.empty()) {
      found.push_back(marker);
      at = marker->ends.front();
    } else if (isa<CallBase>(at) && !isa<IntrinsicInst>(at)) {
      break;
    }
    const BasicBlock *next = at->isTerminator() ? at->getParent()->getSingleSuccessor() : nullptr;
    at = next && next->getSinglePredecessor() ? &next->front() : at->getNextNode();
  }
  return found;
}

/// A read of `object` that finds nothing stored: it comes before all stores, or each store only
/// updates what it has read.
const Access *unsetReadOf(Facts &facts, const Object &object) {
  std::vector<const Access *> accesses;
  for (const Access &access : facts.memory.accesses)
    if (access.object == &object)
      accesses.push_back(&access);
    else if (access.writes && facts.memory.mayAlias(object, *access.object, Assume::Disjoint))
      return nullptr;
  const auto isCertainRead = [&](const Access *each) {
    return isa<LoadInst>(each->at) && alwaysHappens(facts.nest, *each, nullptr);
  };
  const auto isUpdate = [&](const Access *write) {
    return write->offset && any_of(accesses, [&](const Access *read) {
             return isa<LoadInst>(read->at) && read->offset == write->offset &&
                    read->at->getParent() == write->at->getParent() &&
                    read->at->comesBefore(write->at);
           });
  };
  const auto read = find_if(accesses, isCertainRead);
  if (read == accesses.end())
    return nullptr;
  return all_of(accesses, [&](const Access *each) { return !each->writes || isUpdate(each); }) ||
                 none_of(make_range(accesses.begin(), read),
                         [](auto *each) { return each->writes; })
             ? *read
             : nullptr;
}

} // namespace

UnsetData::UnsetData(MutableArrayRef<Marker> markers) {
  for (Marker &marker : markers) {
    Directive &directive = marker.directive;
    for (Clause &clause : directive.clauses) {
      const auto namesItToo = [&](const Clause &other) {
        return &other != &clause && other.variable == clause.variable;
      };
      if (directive.hasBody() && clause.kind == Clause::Kind::CopyOut && !clause.zero &&
          none_of(directive.clauses, namesItToo))
        unset[&clause] = {&clause, &directive,
                          directive.isCompute() ? std::vector<const Marker *>{&marker}
                                                : constructsAtStartOf(marker, markers)};
    }
  }
}

void UnsetData::copyInWhatIsRead(Facts &facts, Diagnostics &diagnostics) {
  const Marker &construct = facts.nest.region.marker;
  for (const Object &object : facts.memory.objects) {
    const Capture *capture = object.capture;
    // The outermost clause is the one that allocates.
    const auto found = unset.find(!capture             ? nullptr
                                  : capture->enclosing ? capture->enclosing
                                                       : capture->clause);
    if (found == unset.end())
      continue;
    const auto [clause, directive, first] = found->second;
    unset.erase(found);
    const Access *read = is_contained(first, &construct) ? unsetReadOf(facts, object) : nullptr;
    if (!read)
      continue;
    clause->kind = Clause::Kind::Copy;
    diagnostics.warning(
        directive->location,
        formatv("'copyout({0})' gives the device no values, but line {1} reads them before they "
                "are set, so they are copied in as well; write 'copy', or 'present' if they are",
                clause->text, locationOf(*read->at).line));
  }
}

} // namespace gangway
