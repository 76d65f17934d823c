#include "lower/Launch.h"

#include "abi/gangway_abi.h"
#include "lower/Grain.h"
#include "lower/KernelCode.h"
#include "lower/LateWaits.h"
#include "lower/Mappings.h"
#include "lower/PointerResults.h"
#include "lower/Privates.h"
#include "lower/Repetition.h"
#include "lower/Shape.h"
#include "simt/Control.h"

using namespace llvm;

namespace gangway {
namespace {

/// Launches the kernels of one variant.
class Launcher {
public:
  Launcher(IRBuilderBase &builder, Construct &construct, const HostEvaluator &host,
           const Mappings &mappings, const Variant &variant, const LowerOptions &options)
      : builder(builder), facts(*variant.facts), construct(construct), host(host, facts),
        mappings(mappings), variant(variant), options(options) {}

  /// Nothing in a launch changes from one time to the next but the host's counters, so all are
  /// prepared first.
  Values run() {
    for (const KernelPlan &kernel : variant.kernels)
      launches.push_back(prepare(kernel));
    emitSteps(variant.steps);
    return {};
  }

private:
  struct Launch {
    KernelCode code;
    Value *parameters;
    Value *request;                                         ///< A gw_launch_request.
    std::vector<std::pair<Value *, Launch>> alternatives{}; ///< Each with when to take it.
  };

  Launch prepare(const KernelPlan &kernel) {
    KernelCode code =
        makeKernelCode(facts, variant, kernel, maxThreadsOf(facts.nest.region, kernel), options);
    Value *parameters = allocateBytes(builder, code.allBytes, "gw.parameters");
    Value *interleaves = emitInterleaves(builder, facts, host, kernel.simt);
    for (const Access *access : kernel.simt.wide) {
      Value *data = builder.CreatePtrToInt(mappings.deviceAddress(*access->object->capture),
                                           builder.getInt64Ty());
      interleaves = builder.CreateAnd(builder.CreateIsNull(builder.CreateAnd(data, wideBytes - 1)),
                                      interleaves);
    }
    for (const auto &[input, offset] : code.parameters)
      if (input.kind == Input::Kind::Interleaves)
        storeField(builder, parameters, offset, builder.CreateZExt(interleaves, input.type));
      else if (!input.changesBetweenLaunches() && input.kind != Input::Kind::Overflow)
        storeField(builder, parameters, offset, valueOf(input));
    for (const auto &[input, offset] : code.parameters)
      if (input.kind == Input::Kind::Overflow)
        storeField(builder, parameters, offset,
                   scratch(builder.getInt64(code.allBytes - code.parameterBytes),
                           offsetBy(builder, parameters, code.parameterBytes)));
    Value *request = allocateBytes(builder, sizeof(gw_launch_request), "gw.request");
    Value *shape = offsetBy(builder, request, offsetof(gw_launch_request, shape));
    const auto shapeFor = [&](bool onCpu) {
      emitShape(builder, facts, host, variant, kernel, onCpu, interleaves, shape);
      return Values{onCpu ? emitGrain(builder, facts, host, variant, kernel)
                          : builder.getInt32(kernel.simt.leastRounds)};
    };
    const bool hasSimt = options.targets & (GW_TARGET_GPU | GW_TARGET_EMU);
    const Values rounds = emitIf(
        builder, hasSimt ? construct.isSimt() : builder.getFalse(), [&] { return shapeFor(false); },
        [&] { return shapeFor(true); });
    if (variant.frameBytes)
      frame = valueOf({Input::Kind::Frame, builder.getPtrTy()});
    Value *order = Constant::getNullValue(builder.getPtrTy());
    for (const auto &[input, offset] : code.parameters)
      if (input.kind == Input::Kind::Order)
        order = offsetBy(builder, parameters, offset);
    const auto set = [&](size_t field, Value *value) {
      storeField(builder, request, field, value);
    };
    set(offsetof(gw_launch_request, size), builder.getInt64(sizeof(gw_launch_request)));
    set(offsetof(gw_launch_request, kernel), code.record);
    set(offsetof(gw_launch_request, parameters), parameters);
    set(offsetof(gw_launch_request, rounds),
        builder.CreateSExt(rounds.front(), builder.getInt64Ty()));
    set(offsetof(gw_launch_request, depth_bytes), builder.getInt64(kernel.simt.depthBytes));
    set(offsetof(gw_launch_request, order), order);
    set(offsetof(gw_launch_request, cleared_bytes), builder.getInt64(0));
    Launch launch{std::move(code), parameters, request};
    for (const KernelPlan &alternative :
         hasSimt ? ArrayRef(kernel.alternatives) : ArrayRef<KernelPlan>()) {
      Value *suits = emitSuits(builder, host, alternative);
      launch.alternatives.emplace_back(builder.CreateAnd(suits, construct.isSimt()),
                                       prepare(alternative));
    }
    return launch;
  }

  Values emitLaunch(const Launch &launch, size_t passed = 0) {
    if (passed < launch.alternatives.size())
      return emitIf(
          builder, launch.alternatives[passed].first,
          [&] { return emitLaunch(launch.alternatives[passed].second); },
          [&] { return emitLaunch(launch, passed + 1); });
    for (const auto &[input, offset] : launch.code.parameters)
      if (input.kind == Input::Kind::Counter)
        storeField(builder, launch.parameters, offset, counters.at(input.value));
    construct.call("gw_launch", nullptr, {launch.request});
    return {};
  }

  void emitSteps(ArrayRef<Step> steps) {
    for (const Step &step : steps) {
      if (step.kernel) {
        emitLaunch(launches[*step.kernel]);
      } else if (step.loop) {
        emitFor(builder, {builder.getInt64(0), current(step.loop->trips), builder.getInt64(1)}, {},
                [&](Value *counter, const Values &) {
                  counters[step.loop->counter] = counter;
                  emitSteps(step.body);
                  return Values();
                });
      } else {
        emitFlow(step.blocks);
      }
    }
  }

  void emitFlow(ArrayRef<Step::Block> blocks) {
    const auto newBlock = [&] {
      return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
    };
    DenseMap<const BasicBlock *, BasicBlock *> starts;
    for (const Step::Block &each : blocks)
      starts[each.block] = newBlock();
    BasicBlock *after = newBlock();
    builder.CreateBr(starts[blocks.front().block]);
    for (const Step::Block &each : blocks) {
      builder.SetInsertPoint(starts[each.block]);
      emitSteps(each.steps);
      Instruction *end = each.block->getTerminator();
      if (facts.nest.loopAt(each.block)) {
        builder.CreateBr(starts.lookup_or(end->getSuccessor(1), after));
        continue;
      }
      Instruction *branch = end->clone();
      if (end->getNumSuccessors() > 1)
        branch->setOperand(0, current(end->getOperand(0)));
      builder.Insert(branch)->dropUnknownNonDebugMetadata();
      for (const auto [index, next] : enumerate(successors(each.block))) {
        builder.SetInsertPoint(newBlock());
        branch->setSuccessor(index, builder.GetInsertBlock());
        emitSteps(each.edges.at(next));
        builder.CreateBr(starts.lookup_or(next, after));
      }
    }
    builder.SetInsertPoint(after);
  }

  /// A value that steers the host: computed, or else read back from the frame.
  Value *current(Value *value) {
    if (facts.host.has(value))
      return HostEvaluator(host).of(value);
    Value *copy = allocateOnEntry(builder, value->getType());
    const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
    construct.call("gw_scratch_value", nullptr,
                   {offsetBy(builder, frame, variant.frameOffsets.at(value)),
                    builder.getInt64(layout.getTypeStoreSize(value->getType())), copy});
    return builder.CreateLoad(value->getType(), copy);
  }

  Value *valueOf(const Input &input) {
    const auto found = find_if(known, [&](const auto &each) { return each.first == input; });
    if (found != known.end())
      return found->second;
    return known.emplace_back(input, compute(input)).second;
  }

  Value *scratch(Value *bytes, Value *initial = nullptr) {
    return construct.call("gw_scratch", builder.getPtrTy(),
                          {initial ? initial : Constant::getNullValue(builder.getPtrTy()), bytes});
  }

  Value *compute(const Input &input) {
    switch (input.kind) {
    case Input::Kind::Data: return mappings.deviceAddress(*input.capture);
    case Input::Kind::DeviceCopy:
    case Input::Kind::Result: {
      Value *handle = input.capture->newHandle;
      Value *place = handle ? offsetBy(builder, handle, input.offset)
                            : host.storageOf(*input.capture, input.offset);
      if (!handle && input.capture->isOnDevice())
        return place;
      const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
      return construct.call(
          input.kind == Input::Kind::Result ? "gw_scalar_result" : "gw_scalar_address", input.type,
          {place, builder.getInt64(layout.getTypeStoreSize(input.pointee))});
    }
    case Input::Kind::Computed:
      return input.capture ? builder.CreatePtrAdd(mappings.deviceAddress(*input.capture),
                                                  host.of(input.polynomial))
                           : host.of(input.polynomial);
    case Input::Kind::Lowest:
    case Input::Kind::Limit: return mappings.edgeOf(input);
    case Input::Kind::Frame: return scratch(builder.getInt64(variant.frameBytes));
    case Input::Kind::Storage:
      return scratch(
          host.max(host.of(bytesOf(facts, *cast<AllocaInst>(input.value))), builder.getInt64(0)));
    default: return host.of(input);
    }
  }

  IRBuilderBase &builder;
  Facts &facts;
  Construct &construct;
  HostEvaluator host;
  const Mappings &mappings;
  const Variant &variant;
  const LowerOptions &options;
  std::vector<std::pair<Input, Value *>> known;
  std::vector<Launch> launches;
  DenseMap<const Value *, Value *> counters;
  Value *frame = nullptr;
};

/// Emits all that lies between the beginning of a construct and its end.
void emitWork(IRBuilderBase &builder, PlannedRegion &planned, Construct &construct,
              HostEvaluator &host, Repetition &repetition, const LowerOptions &options) {
  Facts &facts = planned.facts();
  const Plan &plan = planned.plan;
  Mappings mappings(builder, facts, construct, host, planned.implicit);
  for (const ImplicitData &data : planned.implicit)
    mappings.refuseAbsentMembers(data);
  repetition.begin(facts.nest.region, construct, host, mappings);
  const auto launch = [&](const Variant &variant) {
    return Launcher(builder, construct, host, mappings, variant, options).run();
  };
  if (plan.fallback)
    emitIf(
        builder, mappings.assumptionsHold(plan), [&] { return launch(plan.best); },
        [&] { return launch(*plan.fallback); });
  else
    launch(plan.best);
  repetition.end(construct);
  storePointerResults(builder, facts.nest.region, construct);
  construct.callWithData("gw_unmap");
}

} // namespace

void emitLaunches(PlannedRegion &usual, const ScalarAliases &aliases, PlannedRegion &inMemory,
                  const LowerOptions &options) {
  const Marker &marker = usual.facts().nest.region.marker;
  IRBuilder<> builder(marker.call);
  const Insertion insertion(builder, marker.call);
  Repetition repetition(builder, options.compares);
  Construct construct(builder, marker);
  HostEvaluator host(builder, usual.facts(), construct);
  const auto runAsUsual = [&] {
    emitWork(builder, usual, construct, host, repetition, options);
    endCompute(construct, usual.facts(), options);
    return Values();
  };
  const auto runInMemory = [&] {
    HostEvaluator own(builder, inMemory.facts(), construct);
    emitWork(builder, inMemory, construct, own, repetition, options);
    construct.call("gw_end");
    return Values();
  };
  if (aliases.scalars.empty())
    runAsUsual();
  else
    emitIf(builder, repetition.keepFirst(aliases.emitTest(builder, construct, host)), runInMemory,
           runAsUsual);
}

} // namespace gangway
