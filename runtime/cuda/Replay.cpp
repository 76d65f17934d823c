#include "runtime/cuda/Replay.h"

#include "runtime/base/Trace.h"

#include <cstring>
#include <utility>

namespace gangway::runtime {
namespace {

/// A run's first batches are short, so that the card starts at once. Each is this much longer than
/// the one before.
constexpr std::size_t growth = 4;
/// From the first size on, the start of a graph costs little beside its kernels.
constexpr std::size_t shortestCut = 16;
constexpr std::size_t longestBatch = 64;
/// Making a node costs as much as about three replays of it save.
constexpr int sightingsToBuild = 3;
/// A node takes about 4 KB of the card's memory.
constexpr std::size_t mostNodes = 8192;
constexpr std::size_t mostBatches = 4096;
/// A host that is away for longer is at its own work, which a queue's kernels should overlap.
constexpr std::chrono::microseconds longestPause{50};
/// So many launches of the kernel before such a pause are not kept back. The number grows with each
/// pause, since one alone may be the loading of a module.
constexpr int fewestPrompt = 16;
constexpr int mostPrompt = 1024;

/// Calls `use` with the driver's form of a launch.
template <typename Use>
Status withNode(Function function, const gw_image_kernel &kernel, const Grid &grid,
                const void *parameters, Use use) {
  KernelNode node{.function = function, .sharedBytes = static_cast<unsigned>(grid.sharedBytes)};
  std::ranges::copy(grid.blocks, node.blocks.begin());
  std::ranges::copy(grid.threads, node.threads.begin());
  node.parameters =
      static_cast<const void **>(alloca((kernel.parameter_count + 1) * sizeof(void *)));
  for (std::int64_t i = 0; i < kernel.parameter_count; ++i)
    node.parameters[i] = static_cast<const char *>(parameters) + kernel.parameter_offsets[i];
  return use(node);
}

} // namespace

Status launchKernel(const Driver &driver, Function function, const gw_image_kernel &kernel,
                    const Grid &grid, const void *parameters, Stream stream) {
  return withNode(function, kernel, grid, parameters, [&](const KernelNode &node) {
    const auto start = [&](auto how, auto... extra) {
      return how(function, node.blocks[0], node.blocks[1], node.blocks[2], node.threads[0],
                 node.threads[1], node.threads[2], node.sharedBytes, stream, node.parameters,
                 extra...);
    };
    return kernel.flags & GW_KERNEL_WHOLE_GRID ? start(driver.cuLaunchCooperativeKernel)
                                               : start(driver.cuLaunchKernel, nullptr);
  });
}

bool Replay::Batch::has(std::size_t index, const Grid &grid, const void *bytes) const {
  const Launch &own = launches[index];
  return grid == own.grid &&
         std::memcmp(bytes, &parameters[own.offset], own.kernel->parameter_bytes) == 0;
}

Status Replay::add(Function function, const gw_image_kernel &kernel, const Grid &grid,
                   const void *parameters, Stream stream, bool isAsynchronous) {
  const std::scoped_lock lock(mutex);
  notePause();
  Status status = gather(function, kernel, grid, parameters, stream);
  if (!isAsynchronous)
    return status;
  if (int &left = pauses[function].promptLaunches; left > 0 && !failed(status)) {
    --left;
    status = submit();
  }
  lastQueued = {function, Clock::now()};
  isInRun.store(true, std::memory_order_release);
  return status;
}

void Replay::notePause() {
  const auto [function, time] = std::exchange(lastQueued, {});
  if (!function || Clock::now() - time <= longestPause)
    return;
  Pauses &after = pauses[function];
  after.promptLaunches = after.granted =
      std::clamp<int>(after.granted * growth, fewestPrompt, mostPrompt);
}

Status Replay::gather(Function function, const gw_image_kernel &kernel, const Grid &grid,
                      const void *parameters, Stream stream) {
  // If the card will not run a kernel at all, the launch that fails should be the user's own.
  const bool goesAlone =
      hasFailed || (kernel.flags & GW_KERNEL_WHOLE_GRID) || launched.insert(function).second;
  const std::size_t size = batch.launches.size();
  if (size == longestBatch)
    starts.insert(function);
  // A batch whose first launch has come again is cut only there, and so repeats exactly. On an H200
  // a short kernel takes a microsecond longer if its node has changed.
  const bool repeats = size > 0 && function == batch.functions[0] && batch.has(0, grid, parameters);
  batch.isCycle |= repeats;
  const bool isCut = size == longestBatch ||
                     (size >= shortestCut && (batch.isCycle ? repeats : starts.contains(function)));
  if (goesAlone || stream != batchStream || isCut)
    if (const Status status = submit(); failed(status))
      return status;
  if (goesAlone)
    return context.call(
        [&] { return launchKernel(driver, function, kernel, grid, parameters, stream); });

  batchStream = stream;
  batch.functions.push_back(function);
  batch.launches.push_back({&kernel, grid, batch.parameters.size()});
  const auto *bytes = static_cast<const char *>(parameters);
  batch.parameters.insert(batch.parameters.end(), bytes, bytes + kernel.parameter_bytes);
  isInRun.store(true, std::memory_order_release);
  if (batch.launches.size() < fullSize || fullSize > shortestCut)
    return Status::Success;
  fullSize *= growth;
  return submit();
}

Status Replay::endRun() {
  const std::scoped_lock lock(mutex);
  notePause();
  const Status status = submit();
  fullSize = 1;
  isInRun.store(false, std::memory_order_release);
  return status;
}

Status Replay::submit() {
  if (batch.launches.empty())
    return Status::Success;
  const Status status = context.call([&] {
    if (Graph *graph = graphOfBatch()) {
      // If the reason is a kernel's fault, the plain launch reports it.
      hasFailed = failed(graph->executable ? update(*graph) : build(*graph)) ||
                  failed(driver.cuGraphLaunch(graph->executable, batchStream));
      if (!hasFailed)
        return Status::Success;
      debug("the driver has refused a graph, so launches are no longer replayed");
    }
    Status each = Status::Success;
    for (std::size_t i = 0; i < batch.launches.size() && !failed(each); ++i) {
      const auto &[kernel, grid, offset] = batch.launches[i];
      each = launchKernel(driver, batch.functions[i], *kernel, grid, &batch.parameters[offset],
                          batchStream);
    }
    return each;
  });
  batch.functions.clear();
  batch.launches.clear();
  batch.parameters.clear();
  batch.isCycle = false;
  return status;
}

Replay::Graph *Replay::graphOfBatch() {
  // A program that takes turns among queues would fill the table with single kernels.
  if (batchStream && batch.launches.size() == 1)
    return nullptr;
  // A graph's launch would spoil one that the program is capturing from the stream.
  if (int capture = 0;
      batchStream && (failed(driver.cuStreamIsCapturing(batchStream, &capture)) || capture))
    return nullptr;
  if (batchCount > mostBatches || nodeCount > mostNodes)
    forgetGraphs();
  // Launches of one graph wait for each other, whatever their streams.
  Graph &graph = graphs[batchStream][batch.functions];
  batchCount += graph.sightings == 0;
  return graph.executable || ++graph.sightings >= sightingsToBuild ? &graph : nullptr;
}

Status Replay::build(Graph &graph) {
  const std::size_t count = batch.launches.size();
  debug(format("replaying %zu launches from '%s' on as a graph", count,
               batch.launches[0].kernel->name));
  graph.current = batch;
  graph.nodes.resize(count);
  nodeCount += count;
  Status status = driver.cuGraphCreate(&graph.definition, 0);
  for (std::size_t i = 0; i < count && !failed(status); ++i) {
    const auto &[kernel, grid, offset] = batch.launches[i];
    status = withNode(
        batch.functions[i], *kernel, grid, &batch.parameters[offset], [&](const KernelNode &node) {
          return driver.cuGraphAddKernelNode(&graph.nodes[i], graph.definition,
                                             i ? &graph.nodes[i - 1] : nullptr, i ? 1 : 0, &node);
        });
  }
  return failed(status)
             ? status
             : driver.cuGraphInstantiateWithFlags(&graph.executable, graph.definition, 0);
}

/// Launches of the graph that are queued already keep what they had.
Status Replay::update(Graph &graph) {
  Status status = Status::Success;
  for (std::size_t i = 0; i < batch.launches.size() && !failed(status); ++i) {
    const auto &[kernel, grid, offset] = batch.launches[i];
    const char *parameters = &batch.parameters[offset];
    if (!graph.current.has(i, grid, parameters))
      status = withNode(batch.functions[i], *kernel, grid, parameters, [&](const KernelNode &node) {
        return driver.cuGraphExecKernelNodeSetParams(graph.executable, graph.nodes[i], &node);
      });
  }
  graph.current = batch;
  return status;
}

void Replay::forgetGraphs() {
  for (const auto &[stream, ofStream] : graphs)
    for (const auto &[functions, graph] : ofStream)
      if (graph.executable) {
        driver.cuGraphExecDestroy(graph.executable);
        driver.cuGraphDestroy(graph.definition);
      }
  graphs.clear();
  batchCount = nodeCount = 0;
}

} // namespace gangway::runtime
