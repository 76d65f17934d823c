#include "plan/Layout.h"

namespace gangway {

Axes LoopLayout::threadAxes() const {
  Axes axes = 0;
  for (const Dimension &dimension : spread)
    if (dimension.of == Dimension::Of::Thread)
      axes |= axisBit(dimension.axis);
  return axes;
}

const LoopLayout &Layout::of(const CountedLoop &loop) const {
  static const LoopLayout inOrder;
  const auto found = loops.find(&loop);
  return found == loops.end() ? inOrder : found->second;
}

void Layout::collapse(const CountedLoop &outer, const CountedLoop &inner) {
  loops[&outer].collapsed.push_back(&inner);
  loops[&inner].isCollapsed = true;
}

} // namespace gangway
