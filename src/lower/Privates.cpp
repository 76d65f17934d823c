#include "lower/Privates.h"

#include "nest/Operations.h"

using namespace llvm;

namespace gangway {
namespace {

using Kind = PrivatePlace::Kind;

/// A GPU reserves a thread's stack for every thread that it could hold, a quarter of a million.
constexpr std::uint64_t largestOnSimtStack = 2048;
constexpr std::uint64_t largestOnCpuStack = 32768;
/// More would leave a multiprocessor too few blocks.
constexpr std::uint64_t sharedBudget = 16384;

/// The axes along which threads share one iteration of `scope`.
Axes teamOf(const Schedule &schedule, const CountedLoop *scope) {
  Axes team = schedule.teams ? schedule.threadAxes : 0;
  for (; scope; scope = scope->parent)
    team &= ~schedule.of(*scope).threadAxes();
  return team;
}

} // namespace

Polynomial bytesOf(Facts &facts, AllocaInst &variable) {
  return facts.polynomials.of(variable.getArraySize()) *
         Polynomial(static_cast<std::int64_t>(
             variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType())));
}

std::vector<PrivatePlace> placePrivates(Facts &facts, const Variant &variant,
                                        const KernelPlan &kernel, const Schedule &schedule,
                                        bool onCpu) {
  SmallPtrSet<const Value *, 8> touched;
  for (const Item *item : kernel.items)
    for (const Instruction *instruction : item->instructions()) {
      if (isOperation(instruction, Operation::ArrayReduction))
        touched.insert(instruction->getOperand(1));
      for (const Access *access : facts.memory.of(instruction))
        touched.insert(access->object->root);
    }
  const bool alone = variant.kernels.size() == 1 && variant.hostLoops.empty() &&
                     variant.parts.empty() && kernel.gangs == KernelPlan::Gangs::One;

  std::vector<PrivatePlace> places;
  std::uint64_t shared = 0;
  for (const Object &object : facts.memory.objects) {
    if (object.kind != Object::Kind::Private)
      continue;
    auto *variable = cast<AllocaInst>(object.root);
    const std::uint64_t bytes = bytesOf(facts, *variable).asConstant().value_or(INT64_MAX);
    const Axes team = object.perThread ? 0 : teamOf(schedule, object.scope);
    Kind kind = Kind::Row;
    if (variant.isAboveKernels(object.scope) && !object.perThread && !variant.gangsHaveCopies &&
        !alone)
      kind = Kind::Region;
    else if (!touched.contains(variable))
      continue;
    else if (!facts.host.has(variable->getArraySize()))
      kind = Kind::GrowingStack;
    else if (!team)
      kind = bytes <= (onCpu ? largestOnCpuStack : largestOnSimtStack) ? Kind::Stack : Kind::Thread;
    else if (team == schedule.threadAxes)
      kind = bytes <= sharedBudget - shared ? Kind::Shared : Kind::Gang;
    shared += kind == Kind::Shared ? bytes : 0;
    places.push_back({variable, kind});
  }
  return places;
}

PrivateLayout layOutPrivates(IRBuilderBase &builder, Facts &facts, ArrayRef<PrivatePlace> places,
                             Value *rows, function_ref<Value *(const Polynomial &)> compute) {
  constexpr std::uint64_t alignment = 16;
  PrivateLayout layout{builder.getInt64(0), builder.getInt64(0), {}};
  for (const PrivatePlace &place : places) {
    if (place.kind < Kind::Gang || place.kind > Kind::Thread) {
      layout.slots.emplace_back();
      continue;
    }
    Value *bytes = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, compute(bytesOf(facts, *place.variable)), builder.getInt64(0));
    bytes = builder.CreateAnd(builder.CreateAdd(bytes, builder.getInt64(alignment - 1)),
                              ~(alignment - 1));
    Value *&total = place.kind == Kind::Thread ? layout.threadBytes : layout.gangBytes;
    layout.slots.emplace_back(total, bytes);
    total =
        builder.CreateAdd(place.kind == Kind::Row ? builder.CreateMul(bytes, rows) : bytes, total);
  }
  return layout;
}

} // namespace gangway
