// The blocks that must run at once: one alone, a cluster, or a whole grid.
//
// They take turns with the kernel's one set of shared variables. Between its turns, a block's
// shared memory is kept here, which is where the others of its cluster reach it.
#pragma once

#include "runtime/emulator/Machine.h"

namespace gangway::runtime::emulator {

class Group {
public:
  Group(const Launch &launch, Span dynamicShared);

  /// The blocks in each group of the launch.
  [[nodiscard]] std::size_t size() const { return blocks; }
  [[nodiscard]] std::size_t clusterSize() const { return clusterBlocks; }
  /// The index of the launch's `number`th block. The blocks of a cluster follow each other.
  [[nodiscard]] std::array<std::int32_t, 3> blockIndex(std::size_t number) const;

  /// Starts the next group, with shared memory that was never written.
  void start();
  /// Gives the shared variables to the group's `member`th block.
  void switchTo(std::size_t member);
  [[nodiscard]] std::size_t clusterRank() const { return current % clusterBlocks; }

  /// As gw_simt_cluster_shared; null if `shared` is not in shared memory.
  char *sharedOf(std::size_t rank, char *shared);
  [[nodiscard]] bool keeps(Span access) {
    return Span{kept.data(), kept.data() + kept.size()}.contains(access);
  }

private:
  const Grid &grid;
  std::array<std::int64_t, 3> cluster{1, 1, 1};
  std::size_t clusterBlocks = 1;
  std::size_t blocks = 1;
  std::vector<Span> variables;
  std::size_t blockBytes = 0;
  std::vector<char> kept;
  std::size_t current = 0;
};

} // namespace gangway::runtime::emulator
