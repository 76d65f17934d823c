#include "plan/DataPlan.h"

#include "analysis/Coverage.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"

using namespace llvm;

namespace gangway {
namespace {

using Action = ImplicitData::Action;
using Size = ImplicitData::Extent;

/// Whether nothing outside the region reads `object`, and the region reads only what it has stored.
bool isTemporary(Facts &facts, const Object &object) {
  const auto *bytes = dyn_cast_or_null<ConstantInt>(object.capture->bytes);
  std::vector<const Access *> writes;
  for (const Access &access : facts.memory.accesses)
    if (access.object == &object && access.writes)
      writes.push_back(&access);
  return object.capture->isConfined && bytes &&
         all_of(facts.memory.accesses, [&](const Access &access) {
           return access.object != &object || !access.reads ||
                  isCovered(facts, access, writes, nullptr, bytes->getZExtValue());
         });
}

ImplicitData planOne(Facts &facts, const Capture &capture, Directive::Default byDefault) {
  const Object *object = facts.memory.objectOf(capture);
  const Clause *enclosing = capture.enclosing;
  if (capture.isOnDevice())
    return {&capture, Action::OnDevice};
  if (!object)
    return {&capture, Action::LookUpIfPresent};
  const bool noCreate = enclosing && enclosing->kind == Clause::Kind::NoCreate;

  ImplicitData data{&capture, object->written ? Action::Copy : Action::CopyIn};
  const bool isPresent = enclosing && capture.enclosingIsCertain;
  const bool isArray =
      capture.variable.rank > 0 || !capture.variable.extents.empty() || capture.isEmbedded;
  const bool hasSize = capture.variable.kind == Variable::Kind::Descriptor ||
                       ((!capture.isHandle() || capture.isEmbedded) && capture.bytes);
  const bool mayBeInPart =
      enclosing ? !isPresent || capture.sectionBytes : byDefault != Directive::Default::Present;
  if (hasSize ? isArray && mayBeInPart && !capture.variable.optional : !isPresent)
    data.footprint = footprintOf(facts, *object);
  // An upper bound might reach beyond the declared size. That of a common block's member is
  // unknown.
  const bool takesBound = capture.isNamedByRoutine && capture.isEmbedded;
  if (hasSize && (takesBound ? data.footprint.reaches.empty() : !data.footprint.exact))
    data.extent = Size::Whole;
  else if (!data.footprint.reaches.empty())
    data.extent = Size::Footprint;
  if (isTemporary(facts, *object))
    data.action = Action::Create;
  else if (data.footprint.overwritten)
    data.action = Action::CopyOut;
  if (data.extent == Size::None)
    data.action = noCreate ? Action::LookUpIfPresent : Action::LookUp;
  else if (noCreate)
    data.action = Action::NoCreate;
  else if (byDefault == Directive::Default::Present && !enclosing && !capture.isReduced &&
           capture.variable.kind != Variable::Kind::Scalar)
    data.action = Action::Present;
  return data;
}

} // namespace

std::vector<ImplicitData> planData(Facts &facts, Directive::Default byDefault,
                                   Diagnostics &diagnostics) {
  const Region &region = facts.nest.region;
  const Directive &directive = region.directive();
  SmallPtrSet<const Capture *, 8> needed;
  for (const CallInst *call : operationsIn(*region.function, Operation::Input))
    if (const Input &input = *region.inputOf(call); input.kind == Input::Kind::Data)
      needed.insert(input.capture);

  std::vector<ImplicitData> plan;
  for (const auto [index, capture] : enumerate(region.captures)) {
    if (!needed.contains(&capture) || capture.clause ||
        capture.sharing == Capture::Sharing::FirstPrivate)
      continue;
    // `default(present)` is about the data that the construct names, and a lambda is code.
    const bool isExempt = capture.isNamedByRoutine || capture.variable.closure;
    plan.push_back(planOne(facts, capture, isExempt ? Directive::Default::Implicit : byDefault));
    const auto *global = dyn_cast<GlobalVariable>(objectOf(capture.address));
    // Like the vendor, it lets scalars pass, and components, for which their parent may be named.
    if (byDefault == Directive::Default::None && index < directive.variables.size() &&
        !capture.enclosing && !capture.variable.onDevice &&
        capture.variable.kind != Variable::Kind::Scalar &&
        (!global || residenceOf(*global) == Residence::Undeclared) &&
        none_of(
            directive.clauses, [&](const Clause &each) { return each.variable == index; }) &&
        !capture.isReduced && capture.variable.name != "this" &&
        !StringRef(capture.variable.name).contains('%'))
      diagnostics.error(directive.location,
                        "'" + capture.variable.name +
                            "' is in no data clause, which 'default(none)' requires; name it in "
                            "'present', 'copyin' or 'copy'");
  }
  return plan;
}

} // namespace gangway
