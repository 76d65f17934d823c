#include "plan/Waits.h"

using namespace llvm;

namespace gangway {
namespace {

using Kind = Step::Kind;

/// Whether the construct runs after all earlier ones, and so its wait covers theirs.
bool takesOver(const Step &step) {
  if (step.kind != Kind::Begin || !step.region)
    return false;
  const Region &region = *step.region->region;
  const Construct &construct = region.construct;
  return !construct.async && !construct.condition && !construct.self && !region.isStepped;
}

/// Anything else that a kernel reaches might be memory that the host shares.
bool reachesOnlyItsData(const RegionPlan &plan) {
  return none_of(plan.region->captures, std::mem_fn(&Capture::isOnDevice)) &&
         all_of(plan.facts().memory.objects, [](const Object &object) {
           return object.kind == Object::Kind::Captured || object.kind == Object::Kind::Private;
         });
}

bool isQuiet(const Step &step) { return step.kind == Kind::Host && !step.isObservable; }

/// The steps from which some quiet path leads to a construct that takes over, and those constructs.
SetVector<const Step *> findApproaches(const FunctionPlan &plan) {
  DenseMap<const Step *, SmallVector<const Step *, 2>> before;
  SetVector<const Step *> approaches;
  for (const Step &step : plan.steps) {
    for (const Step *next : step.next)
      before[next].push_back(&step);
    if (takesOver(step))
      approaches.insert(&step);
  }
  for (size_t next = 0; next < approaches.size(); ++next)
    for (const Step *step : before[approaches[next]])
      if (isQuiet(*step))
        approaches.insert(step);
  return approaches;
}

/// The Wait that ends the chain of `begin`, where no scalar has a second name.
Step &usualWaitOf(Step &begin) {
  Step *step = &begin;
  while (step->kind != Kind::Wait)
    step = step->next.front();
  return *step;
}

} // namespace

void deferWaits(FunctionPlan &plan, const PipelineOptions &options) {
  if (!(options.targets & (GW_TARGET_GPU | GW_TARGET_EMU)) || options.compares ||
      options.checksCopies)
    return;
  const SetVector<const Step *> approaches = findApproaches(plan);
  SetVector<Step *> owing; // A wait may be owed after each of these.
  for (Step &begin : plan.steps)
    if (takesOver(begin) && reachesOnlyItsData(*begin.region))
      if (Step &wait = usualWaitOf(begin); approaches.contains(wait.next.front())) {
        begin.isDeferred = wait.isDeferred = true;
        owing.insert(&wait);
      }
  for (size_t index = 0; index < owing.size(); ++index)
    for (Step *next : owing[index]->next)
      if (approaches.contains(next) && isQuiet(*next))
        owing.insert(next);

  for (auto step = plan.steps.begin(); step != plan.steps.end(); ++step)
    for (Step *&next :
         owing.contains(&*step) ? MutableArrayRef(step->next) : MutableArrayRef<Step *>())
      if (!approaches.contains(next))
        next = &*plan.steps.insert(std::next(step),
                                   {.kind = Kind::Settle, .position = step->last, .next = {next}});
}

} // namespace gangway
