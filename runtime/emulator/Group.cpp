#include "runtime/emulator/Group.h"

#include "runtime/emulator/Block.h"

#include <algorithm>
#include <span>

namespace gangway::runtime::emulator {
namespace {

std::size_t padded(Span variable) { return (variable.bytes() + 15) / 16 * 16; }

} // namespace

Group::Group(const Launch &launch, Span dynamicShared)
    : grid(launch.grid), variables{dynamicShared} {
  const gw_image_kernel &kernel = *launch.kernel;
  if (kernel.cluster[0] != 0)
    std::ranges::copy(kernel.cluster, cluster.begin());
  clusterBlocks = volumeOf(cluster);
  blocks = kernel.flags & GW_KERNEL_WHOLE_GRID ? volumeOf(grid.blocks) : clusterBlocks;
  for (const gw_image_span &shared : std::span(kernel.shared, kernel.shared_count))
    variables.push_back(spanOf(shared));
  for (const Span variable : variables)
    blockBytes += padded(variable);
  kept.resize(blocks > 1 ? blocks * blockBytes : 0);
}

std::array<std::int32_t, 3> Group::blockIndex(std::size_t number) const {
  auto index =
      coordinates(number / clusterBlocks, {grid.blocks[0] / cluster[0], grid.blocks[1] / cluster[1],
                                           grid.blocks[2] / cluster[2]});
  const auto within = coordinates(number % clusterBlocks, cluster);
  for (int axis = 0; axis < 3; ++axis)
    index[axis] = static_cast<std::int32_t>((index[axis] * cluster[axis]) + within[axis]);
  return index;
}

void Group::start() {
  for (const Span variable : variables)
    poison(variable);
  poison({kept.data(), kept.data() + kept.size()});
}

void Group::switchTo(std::size_t member) {
  if (member == current)
    return;
  std::size_t offset = 0;
  for (const Span variable : variables) {
    std::copy(variable.begin, variable.end, kept.data() + (current * blockBytes) + offset);
    std::copy_n(kept.data() + (member * blockBytes) + offset, variable.bytes(), variable.begin);
    offset += padded(variable);
  }
  current = member;
}

char *Group::sharedOf(std::size_t rank, char *shared) {
  const std::size_t member = current - clusterRank() + rank;
  std::size_t offset = member * blockBytes;
  for (const Span variable : variables) {
    if (variable.contains(shared))
      return member == current ? shared : kept.data() + offset + (shared - variable.begin);
    offset += padded(variable);
  }
  return nullptr;
}

} // namespace gangway::runtime::emulator
