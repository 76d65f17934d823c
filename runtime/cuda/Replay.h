// Starts runs of kernels as CUDA graphs, which costs about a third of what launching each does.
//
// Launches are gathered into batches. A batch whose kernels have come in the same order a few times
// gets a graph, and from then on only the grids and parameters that differ are set in it. An
// asynchronous kernel after which the host tends to pause ends its batch, so that the two overlap.
#pragma once

#include "runtime/cuda/PrimaryContext.h"

#include <chrono>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace gangway::runtime {

/// In the card's context.
Status launchKernel(const Driver &driver, Function function, const gw_image_kernel &kernel,
                    const Grid &grid, const void *parameters, Stream stream);

/// Any thread may call its functions.
class Replay {
public:
  Replay(const Driver &driver, PrimaryContext &context) : driver(driver), context(context) {}

  /// Adds a launch to the batch, and queues that if it is complete.
  Status add(Function function, const gw_image_kernel &kernel, const Grid &grid,
             const void *parameters, Stream stream, bool isAsynchronous);
  /// Queues what is left, before other work or a wait.
  Status flush() { return isInRun.load(std::memory_order_acquire) ? endRun() : Status::Success; }

private:
  struct Launch {
    const gw_image_kernel *kernel;
    Grid grid;
    std::size_t offset; ///< Of its parameters.
  };
  struct Batch {
    std::vector<Function> functions;
    std::vector<Launch> launches;
    std::vector<char> parameters;
    bool isCycle = false; ///< Its first launch has come again.

    /// Whether that launch has this grid and these parameters.
    [[nodiscard]] bool has(std::size_t index, const Grid &grid, const void *bytes) const;
  };
  struct Graph {
    int sightings = 0;
    void *definition = nullptr;
    void *executable = nullptr;
    std::vector<void *> nodes;
    Batch current; ///< What its nodes hold.
  };

  /// What the host's pauses after one kernel have led to.
  struct Pauses {
    int promptLaunches = 0; ///< So many more of its launches end their batches.
    int granted = 0;        ///< By the last pause.
  };
  using Clock = std::chrono::steady_clock;

  Status gather(Function function, const gw_image_kernel &kernel, const Grid &grid,
                const void *parameters, Stream stream);
  void notePause();
  Status endRun();
  Status submit();
  /// These three run in the card's context. Null if the batch is not to be replayed.
  Graph *graphOfBatch();
  Status build(Graph &graph);
  Status update(Graph &graph);
  void forgetGraphs();

  const Driver &driver;
  PrimaryContext &context;
  std::mutex mutex;
  std::atomic<bool> isInRun = false; ///< A launch has been added since the last flush.
  bool hasFailed = false;            ///< The driver has refused a graph.
  Batch batch;
  Stream batchStream = nullptr;
  std::size_t fullSize = 1; ///< Of this batch.
  std::unordered_set<Function> launched;
  /// Where a long run has been cut before. Cutting there again makes its batches repeat.
  std::unordered_set<Function> starts;
  /// The last launch, if it was on an asynchronous queue and nothing has come since.
  std::pair<Function, Clock::time_point> lastQueued{};
  std::unordered_map<Function, Pauses> pauses;
  std::map<Stream, std::map<std::vector<Function>, Graph>> graphs;
  std::size_t batchCount = 0;
  std::size_t nodeCount = 0;
};

} // namespace gangway::runtime
