#include "host/MovedLaunch.h"

#include "host/Launch.h"
#include "support/ControlFlow.h"

using namespace llvm;

namespace gangway {
namespace {

/// A thread runs so many iterations of loops that had threads of their own in less time than their
/// launch took.
constexpr std::int64_t mostConfinedToThread = 64;

/// Whether the loops that a block or a thread now runs alone are short.
Value *isSmall(IRBuilderBase &builder, const MovedLoop &moved, HostEvaluator &host) {
  const Layout &layout = moved.plan.best.kernels.front().simt->layout;
  Value *small = builder.getTrue();
  for (const CountedLoop *loop : moved.confined) {
    Value *iterations = builder.getInt64(1);
    bool hasThreads = false;
    for (const CountedLoop *outer : moved.confined)
      if (outer->encloses(loop)) {
        iterations = builder.CreateMul(host.mostTrips(*outer), iterations);
        hasThreads |= layout.of(*outer).threadAxes() != 0;
      }
    const std::int64_t most =
        hasThreads ? moved.nest.region.machine.gpu.iterationsOfLaunch / 2 : mostConfinedToThread;
    small = builder.CreateAnd(builder.CreateICmpSLE(iterations, builder.getInt64(most)), small);
  }
  return small;
}

/// Whether the later passes would find their data where the first has, and copy none.
Value *staysOnDevice(IRBuilderBase &builder, const RegionPlan &plan, ConstructCalls &construct,
                     Mappings &mappings) {
  const auto [table, count] = construct.dataTable();
  Value *stays = builder.CreateIsNotNull(
      construct.call("gw_stays_mapped", builder.getInt32Ty(), {table, count}));
  for (const DataDecision &data : plan.data)
    if (data.extent == DataDecision::Extent::Footprint)
      stays = builder.CreateAnd(mappings.holdsFootprint(*data.capture), stays);
  for (const Capture *scalar : plan.moved->mustBeAbsent)
    stays = builder.CreateAnd(
        builder.CreateIsNull(construct.call("gw_scalar_address", builder.getPtrTy(),
                                            {scalar->address, scalar->bytes})),
        stays);
  return stays;
}

} // namespace

void emitMovedLaunch(IRBuilderBase &builder, const RegionPlan &plan, ConstructCalls &construct,
                     const HostEvaluator &host, Mappings &mappings,
                     const PipelineOptions &options) {
  MovedLoop &moved = *plan.moved;
  Facts &facts = moved.versions.original().facts;
  Value *one = builder.getInt64(1);
  const auto launchIfRight = [&] {
    HostEvaluator own(host, facts);
    Mappings all(mappings, facts, own);
    HostEvaluator rewritten(own, *moved.plan.best.facts);
    Value *isRight = builder.CreateAnd(isSmall(builder, moved, rewritten),
                                       staysOnDevice(builder, plan, construct, all));
    isRight = builder.CreateAnd(all.assumptionsHold(moved.plan), isRight);
    emitWhen(builder, isRight,
             [&] { emitLaunches(builder, moved.plan, construct, own, all, options); });
    Value *later = builder.CreateSub(moved.passes, one);
    return Values{builder.CreateSelect(isRight, later, builder.CreateNeg(later))};
  };
  Value *before = builder.CreateLoad(one->getType(), moved.skipped);
  Value *tries = builder.CreateAnd(
      {builder.CreateIsNull(before), builder.CreateICmpSGT(moved.passes, one), construct.isSimt()});
  Value *skipped = emitIf(builder, tries, launchIfRight, [&] {
                     return Values{builder.CreateBinaryIntrinsic(
                         Intrinsic::smin, builder.CreateAdd(before, one), builder.getInt64(0))};
                   }).front();
  builder.CreateStore(skipped, moved.skipped);
  emitWhen(builder, builder.CreateICmpSLT(skipped, one),
           [&] { emitLaunches(builder, plan.plan, construct, host, mappings, options); });
}

} // namespace gangway
