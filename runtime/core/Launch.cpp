#include "runtime/core/Launch.h"

#include "runtime/core/Comparison.h"
#include "runtime/core/CudaLoopSizes.h"
#include "runtime/core/LaunchShape.h"
#include "runtime/core/Text.h"
#include "runtime/core/Trace.h"
#include "runtime/core/Transfer.h"

#include <cstdio>
#include <cstring>

// A FLUSH statement, in a program that has Fortran's input and output.
extern "C" [[gnu::weak]] void *beginFlush(int, const char *, int) asm("_FortranAioBeginFlush");
extern "C" [[gnu::weak]] int endStatement(void *) asm("_FortranAioEndIoStatement");

namespace gangway::runtime {
namespace {

/// A workspace above this is freed after its launch.
constexpr std::size_t keptWorkspaceBytes = std::size_t{16} << 20;
constexpr std::size_t smallestWorkspace = std::size_t{64} << 10;

/// A kernel prints through C's standard output, and Fortran has a buffer of its own. This keeps
/// their lines in order when the output is not a terminal.
void prepareToPrint() {
  constexpr int standardUnit = 6;
  if (!beginFlush || !endStatement)
    return;
  endStatement(beginFlush(standardUnit, nullptr, 0));
  static const int byLines = std::setvbuf(stdout, nullptr, _IOLBF, 0);
  static_cast<void>(byLines);
}

bool isValid(const Grid &grid) {
  for (int i = 0; i < 3; ++i)
    if (grid.blocks[i] < 1 || grid.blocks[i] > mostBlocks[i] || grid.threads[i] < 1 ||
        grid.threads[i] > mostThreads[i])
      return false;
  return volumeOf(grid.threads) <= mostThreads[0] && grid.sharedBytes >= 0;
}

void free(const Operation &operation, Workspace &workspace) {
  if (workspace.address)
    operation.context.release(workspace.address, operation.site);
  workspace = {};
}

char *reserve(const Operation &operation, Workspace &workspace, std::size_t bytes,
              const char *name) {
  if (bytes > workspace.bytes) {
    free(operation, workspace);
    bytes = std::max(bytes, smallestWorkspace);
    workspace = {operation.context.allocate(bytes, 0, name, &operation.queue, operation.site),
                 bytes};
  }
  return workspace.address;
}

std::uint32_t *ticketOf(const Operation &operation) {
  Workspace &ticket = operation.queue.ticket;
  if (!ticket.address) {
    ticket.bytes = GW_TICKETS * sizeof(std::uint32_t);
    ticket.address = operation.context.allocate(ticket.bytes, 0, "a reduction's ticket",
                                                &operation.queue, operation.site);
    zeroOnDevice(operation, ticket.address, ticket.bytes);
  }
  return reinterpret_cast<std::uint32_t *>(ticket.address);
}

} // namespace

Status launchGrid(const Operation &operation, const Modules::Kernel &kernel, const Grid &grid,
                  const void *parameters) {
  if (!isValid(grid))
    return Status::InvalidConfiguration;
  Context &context = operation.context;
  Device &device = context.device;
  const gw_image_kernel &record = *kernel.record;
  if (record.flags & GW_KERNEL_PRINTS)
    prepareToPrint();
  context.modules.bindGlobals(operation, kernel);
  context.markLaunch(operation.queue, record);
  {
    Activity activity = operation.activity(Act::Launch, record.name);
    activity.grid = &grid;
    activity.isImplicit = false;
    const Traced traced(activity);
    const Status status =
        device.launch(kernel.function, record, grid, parameters, operation.queue.stream);
    if (failed(status))
      return status;
  }
  if (settings().synchronous)
    context.wait(operation.queue, operation.site);
  context.modules.collectGlobals(operation, kernel);
  return Status::Success;
}

void launchShaped(const Operation &construct, gw_kernel &kernel, const gw_shape &shape,
                  void *parameters) {
  const Operation operation{construct.context, construct.queue,
                            kernel.site ? kernel.site : construct.site, construct.isImplicit};
  Context &context = operation.context;
  Queue &queue = operation.queue;
  const Modules::Kernel &loaded = context.modules.find(kernel, operation.site);
  if (currentComparison)
    currentComparison->addKernel(kernel, loaded);
  const Grid grid = gpuGrid(cuda::withLoopSizes(shape, loaded.maxThreads),
                            {context.device.properties().multiprocessors, loaded.maxThreads});
  if (!isValid(grid) || volumeOf(grid.threads) > loaded.maxThreads)
    fatal(operation.site,
          format("this region asks for %s gangs of %s threads, and the device allows it "
                 "2147483647x65535x65535 gangs of %d threads in all; lower num_gangs, num_workers "
                 "or vector_length",
                 extentText(grid.blocks).c_str(), extentText(grid.threads).c_str(),
                 loaded.maxThreads));

  const std::int64_t gangs = volumeOf(grid.blocks);
  const std::int64_t privateBytes =
      shape.private_gang_bytes + (shape.private_thread_bytes * volumeOf(grid.threads));
  const gw_launch_header header{
      reserve(operation, queue.partials, gangs * shape.partial_bytes, "partial results"),
      ticketOf(operation),
      reserve(operation, queue.privates, gangs * privateBytes, "private arrays")};
  std::memcpy(parameters, &header, sizeof header);
  context.check(launchGrid(operation, loaded, grid, parameters), operation.site,
                "launching the kernel");
  for (Workspace *workspace : {&queue.partials, &queue.privates})
    if (workspace->bytes > keptWorkspaceBytes)
      free(operation, *workspace);
}

} // namespace gangway::runtime
