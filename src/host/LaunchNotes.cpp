#include "host/LaunchNotes.h"

#include "abi/gangway_profile.h"
#include "host/DirectiveNotes.h"
#include "nest/Operations.h"
#include "support/ControlFlow.h"
#include "support/Words.h"
#include "target/DeviceFlags.h"
#include "target/Records.h"

using namespace llvm;

namespace gangway {
namespace {

static_assert(sizeof(gw_term) == 16 && sizeof(gw_loop_note) == 40 && sizeof(gw_access_note) == 52 &&
                  sizeof(gw_cause_note) == 16 && sizeof(gw_launch_note) == 80,
              "their fields are listed here");

/// Beyond so many pairs of arrays, the host does not look for the one that overlaps.
constexpr size_t mostPairs = 6;

Constant *tableOf(Module &module, ArrayRef<Constant *> rows) {
  if (rows.empty())
    return Constant::getNullValue(PointerType::getUnqual(module.getContext()));
  return storedConstant(module,
                        ConstantArray::get(ArrayType::get(rows[0]->getType(), rows.size()), rows));
}

/// Numbers polynomials, of which the host computes only the distinct products.
class Sums {
public:
  Sums(IRBuilderBase &builder, Facts &facts, HostEvaluator &host, const NotedLaunch &launch)
      : builder(builder), facts(facts), host(host), launch(launch) {
    productOf({});
  }

  int of(const Polynomial &polynomial) {
    if (!polynomial.allAtoms([&](Value *atom) { return counterOf(atom) || facts.host.has(atom); }))
      return GW_UNKNOWN_SUM;
    const auto [found, isNew] = numbers.try_emplace(polynomial.terms(), count());
    if (!isNew)
      return found->second;
    for (const auto &[atoms, factor] : polynomial.terms())
      terms.insert(terms.end(), {factor, productOf(atoms)});
    return endSum();
  }

  int of(Value *value) {
    terms.insert(terms.end(), {1, static_cast<std::int64_t>(values.size())});
    values.push_back(builder.CreateZExt(value, builder.getInt64Ty()));
    return endSum();
  }

  [[nodiscard]] int count() const { return static_cast<int>(starts.size()) - 1; }

  std::vector<std::int64_t> terms; ///< The fields of each gw_term.
  std::vector<std::int32_t> starts{0};
  Values values;

private:
  int endSum() {
    starts.push_back(static_cast<std::int32_t>(terms.size() / 2));
    return count() - 1;
  }

  /// Null unless `atom` counts a loop of the host's around this launch.
  Value *counterOf(const Value *atom) const { return launch.counters.lookup(atom); }

  std::int64_t productOf(const Polynomial::Monomial &atoms) {
    const auto [found, isNew] = products.try_emplace(atoms, values.size());
    if (isNew) {
      Polynomial product(1);
      for (const Polynomial::Atom &atom : atoms)
        product = product * Polynomial(atom);
      values.push_back(product.emit(
          builder, [&](Value *atom) { return counterOf(atom) ? counterOf(atom) : host.of(atom); }));
    }
    return found->second;
  }

  IRBuilderBase &builder;
  Facts &facts;
  HostEvaluator &host;
  const NotedLaunch &launch;
  std::map<std::map<Polynomial::Monomial, std::int64_t>, int> numbers;
  std::map<Polynomial::Monomial, std::int64_t> products;
};

/// The loop whose layout places `loop`, which is another if it is collapsed.
const CountedLoop *leaderOf(const Layout &layout, const CountedLoop &loop) {
  if (layout.of(loop).isCollapsed)
    for (const auto &[other, placed] : layout.loops)
      if (is_contained(placed.collapsed, &loop))
        return other;
  return &loop;
}

bool isSpread(const Layout &layout, const CountedLoop &loop) {
  return !layout.of(*leaderOf(layout, loop)).spread.empty();
}

/// Whether neighbouring threads take neighbouring iterations of `loop`.
bool isAlongLanes(const Layout &layout, const CountedLoop &loop) {
  const CountedLoop &leader = *leaderOf(layout, loop);
  const LoopLayout &placed = layout.of(leader);
  const Axes lanes = layout.threadAxes & -layout.threadAxes;
  const CountedLoop *innermost = placed.collapsed.empty() ? &leader : placed.collapsed.back();
  return (placed.threadAxes() & lanes) && &loop == (placed.fastest ? placed.fastest : innermost);
}

/// The fields of gw_loop_note with these names.
struct Arithmetic {
  int operations = 0, divisions = 0;
};

/// A division by a power of two is a product.
bool isSlowDivision(const Instruction &each) {
  if (each.getOpcode() != Instruction::FDiv)
    return false;
  const auto *divisor = dyn_cast<ConstantFP>(each.getOperand(1));
  return !divisor || !divisor->getValueAPF().getExactInverse(nullptr);
}

Arithmetic arithmeticOf(const Nest &nest, const CountedLoop &loop) {
  constexpr int ofDivision = 10, ofCall = 30;
  const bool isFast = deviceFlagsOf(*nest.function.getParent()).fastMath;
  Arithmetic total;
  for (const BasicBlock *block : loop.cycle->blocks()) {
    if (nest.loopOf(block) != &loop)
      continue;
    for (const Instruction &each : *block) {
      if (!each.getType()->isFPOrFPVectorTy())
        continue;
      const auto *call = dyn_cast<CallInst>(&each);
      const Intrinsic::ID known = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
      if (isSlowDivision(each) || known == Intrinsic::sqrt) {
        total.operations += ofDivision;
        total.divisions += !isFast && !each.isFast();
      } else if (isa<BinaryOperator>(each) || isOperation(&each, Operation::Fold) ||
                 is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::fabs,
                               Intrinsic::minnum, Intrinsic::maxnum},
                              known)) {
        ++total.operations;
      } else if (call && !nest.region.inputOf(call) && !isOperation(call, Operation::Reduction)) {
        total.operations += ofCall;
      }
    }
  }
  return total;
}

class NoteWriter {
public:
  NoteWriter(IRBuilderBase &builder, HostEvaluator &host, const NotedLaunch &launch)
      : builder(builder), module(*builder.GetInsertBlock()->getModule()),
        facts(*launch.variant.facts), polynomials(facts.polynomials), host(host), launch(launch),
        layout(launch.kernel.simt->layout), sums(builder, facts, host, launch) {}

  void addLoops() {
    const std::vector<const CountedLoop *> top = topLoops(launch.kernel);
    for (const CountedLoop &loop : facts.nest.loops)
      if (launch.counters.contains(loop.counter))
        addLoop(loop, GW_LOOP_ON_HOST);
      else if (any_of(top, [&](const CountedLoop *each) { return each->encloses(&loop); }) &&
               !isRare(&loop))
        addLoop(loop, placingOf(loop));
  }

  void addAccesses() {
    for (const Item *item : launch.kernel.items)
      for (const Instruction *instruction : item->instructions())
        for (const Access *access : facts.memory.of(instruction))
          if (!isRare(access->loop) && (access->object->kind != Object::Kind::Private ||
                                        hasTag(access->object->root, tags::sharedTemporary)))
            addAccess(*access, *item);
  }

  void addCauses(const Mappings &mappings) {
    Mappings own(mappings, facts, host);
    const auto add = [&](ArrayRef<std::pair<const Object *, const Object *>> pairs) {
      Plan part;
      part.apart = pairs;
      std::set<std::string> names;
      for (const auto &[first, second] : pairs)
        names.insert({"'" + first->name + "'", "'" + second->name + "'"});
      addCause(pairs.size() == 1 ? join(names, " and ") : "some of " + join(names, ", "),
               builder.CreateNot(own.assumptionsHold(part)));
    };
    if (launch.plan.apart.size() > mostPairs)
      add(launch.plan.apart);
    else
      for_each(launch.plan.apart, add);
    if (!launch.plan.tests.empty())
      addCause("", builder.getTrue());
  }

  void emit(ConstructCalls &construct) {
    const Region &region = facts.nest.region;
    const bool isSized = !region.numGangs.empty() || region.numWorkers || region.vectorLength;
    const int isSpecial =
        launch.suits.empty() ? sums.of(Polynomial()) : sums.of(builder.CreateOr(launch.suits));
    LLVMContext &context = module.getContext();
    Constant *note = ConstantStruct::getAnon(
        {storedConstant(module, ConstantDataArray::get(context, sums.terms)),
         storedConstant(module, ConstantDataArray::get(context, sums.starts)),
         tableOf(module, names), tableOf(module, loops), tableOf(module, accesses.getArrayRef()),
         tableOf(module, causes), builder.getInt32(sums.values.size()),
         builder.getInt32(sums.count()), builder.getInt32(loops.size()),
         builder.getInt32(accesses.size()), builder.getInt32(causes.size()), number(isSpecial),
         number((launch.variant.isFallback ? GW_LAUNCH_FALLBACK : 0) |
                (launch.kernel.special.empty() ? 0 : GW_LAUNCH_HAS_SPECIAL) |
                (isSized ? GW_LAUNCH_SIZED : 0))});
    Value *values = allocateRecord(builder, sums.values.size() * sizeof(std::int64_t), "gw.note");
    storeFields(builder, values, sums.values);
    construct.call("gw_note_launch", nullptr, {storedConstant(module, note), values});
  }

private:
  Constant *number(int value) { return ConstantInt::getSigned(builder.getInt32Ty(), value); }
  [[nodiscard]] int indexOf(const CountedLoop *loop) const { return indices.lookup_or(loop, -1); }

  /// Whether it is in a loop that runs only where threads have found a NaN.
  static bool isRare(const CountedLoop *loop) {
    return loop && (hasTag(loop->counter, tags::recheck) || isRare(loop->parent));
  }

  [[nodiscard]] int placingOf(const CountedLoop &loop) const {
    const bool isInTile = !layout.inGroups && layout.of(loop).threadAxes() > axisBit(0);
    return (isSpread(layout, loop) ? GW_LOOP_ON_THREADS : 0) | (isInTile ? GW_LOOP_IN_TILE : 0) |
           (launch.kernel.cpu && isSpread(launch.kernel.cpu->layout, loop) ? GW_LOOP_ON_CORES : 0);
  }

  void addLoop(const CountedLoop &loop, int flags) {
    int trips = sums.of(polynomials.of(loop.trips));
    if (trips == GW_UNKNOWN_SUM) {
      flags |= GW_LOOP_UNEVEN;
      if (Value *most = host.mostTrips(loop))
        trips = sums.of(most);
    }
    const Verdict &verdict = launch.variant.of(loop);
    const bool isSeq = facts.nest.region.rules.isSequential ||
                       (loop.directive && loop.directive->clauses.order == LoopClauses::Order::Seq);
    flags |= (verdict.parallel ? GW_LOOP_PARALLEL : 0) | (isSeq ? GW_LOOP_SEQ : 0);
    if (const Construct &construct = facts.nest.region.construct;
        isAlgorithm(construct.host()) && loop.location.line == construct.location.line)
      flags |= GW_LOOP_OF_ALGORITHM;
    if (!(flags & GW_LOOP_ON_HOST))
      indices[&loop] = static_cast<int>(loops.size());
    if (flags & GW_LOOP_UNEVEN)
      uneven.insert(&loop);
    const auto [operations, divisions] = arithmeticOf(facts.nest, loop);
    loops.push_back(ConstantStruct::getAnon(
        {text(verdict.reason), text(verdict.advice), builder.getInt32(loop.location.line),
         number(indexOf(loop.parent)), number(trips), number(flags), number(operations),
         number(divisions)}));
  }

  Constant *text(const std::string &words) {
    Constant *&stored = texts[words];
    if (!stored)
      stored = textConstant(module, reworded(words));
    return stored;
  }

  void addCause(const std::string &arrays, Value *holds) {
    causes.push_back(ConstantStruct::getAnon({text(arrays), builder.getInt64(sums.of(holds))}));
  }

  [[nodiscard]] bool isCertain(const Access &access, const Item &item) const {
    if (!item.loop)
      return item.blocks.size() == 1;
    for (const CountedLoop *loop = access.loop; indices.contains(loop); loop = loop->parent)
      if (uneven.contains(loop) || (loop != item.loop && !loop->unconditional))
        return false;
    return facts.nest.alwaysRuns(access.at->getParent());
  }

  /// Whether `value` may differ between the iterations of `loop`, by anything but an inner counter.
  static bool follows(const Value *value, const CountedLoop &loop) {
    SetVector<const Value *> sources;
    sources.insert(value);
    for (size_t next = 0; next < sources.size(); ++next) {
      const Value *source = sources[next];
      if (!loop.defines(source))
        continue;
      if (source == loop.counter || (isa<PHINode>(source) && !Nest::isCounter(source)))
        return true;
      if (!isa<PHINode>(source))
        sources.insert_range(cast<Instruction>(source)->operand_values());
    }
    return false;
  }

  int stepOf(const Access &access, const CountedLoop &loop) {
    if (!access.offset || follows(access.object->root, loop) ||
        !access.offset->without(loop.counter).allAtoms([&](Value *atom) {
          return !follows(atom, loop);
        }))
      return GW_UNKNOWN_SUM;
    return sums.of(access.offset->coefficient(loop.counter));
  }

  /// A read of what the same iteration has stored costs no more of the memory.
  bool rereads(const Access &access) const {
    return any_of(stores.lookup(access.object), [&](const Access *store) {
      return store->offset == access.offset && store->bytes >= access.bytes &&
             store->loop == access.loop &&
             facts.nest.dominates(store->at->getParent(), access.at->getParent());
    });
  }

  void addAccess(const Access &access, const Item &item) {
    if (access.offset && !access.writes && rereads(access))
      return;
    if (access.offset && access.writes)
      stores[access.object].push_back(&access);
    std::array<int, GW_NOTED_DEPTH> steps{};
    steps.fill(GW_UNKNOWN_SUM);
    Polynomial first = access.offset.value_or(Polynomial());
    bool isKnown = access.offset && isUInt<31>(access.bytes);
    int lanes = -1;
    size_t depth = 0;
    for (const CountedLoop *loop = access.loop; indices.contains(loop); loop = loop->parent) {
      if (depth < steps.size())
        steps.at(depth) = stepOf(access, *loop);
      isKnown &= depth < steps.size() && steps.at(depth) != GW_UNKNOWN_SUM;
      ++depth;
      first = first.without(loop->counter);
      if (lanes < 0 && isAlongLanes(layout, *loop))
        lanes = indexOf(loop);
    }
    // What an array's accesses have in common, such as its lower bounds, need not be computed.
    const int offset =
        isKnown ? sums.of(first - origins.try_emplace(access.object, first).first->second)
                : GW_UNKNOWN_SUM;
    const auto [array, isNew] = arrays.try_emplace(access.object, names.size());
    if (isNew)
      names.push_back(text(access.object->name));
    const int flags = (access.reads ? GW_ACCESS_READS : 0) |
                      (access.writes ? GW_ACCESS_WRITES : 0) |
                      (isCertain(access, item) ? GW_ACCESS_CERTAIN : 0);
    // Accesses that are alike but for their lines count once.
    std::vector<int> fields{array->second,
                            0,
                            static_cast<int>(access.bytes & INT32_MAX),
                            flags,
                            indexOf(access.loop),
                            lanes,
                            offset};
    append_range(fields, steps);
    fields[1] = lines.try_emplace(fields, locationOf(*access.at).line).first->second;
    accesses.insert(ConstantDataArray::get(module.getContext(), fields));
  }

  IRBuilderBase &builder;
  Module &module;
  Facts &facts;
  Polynomials polynomials; ///< A copy, since new atoms would change the order of later ones.
  HostEvaluator &host;
  const NotedLaunch &launch;
  const Layout &layout;
  Sums sums;
  std::vector<Constant *> names, loops, causes;
  SetVector<Constant *> accesses;
  StringMap<Constant *> texts;
  DenseMap<const CountedLoop *, int> indices; ///< Of the kernel's own loops.
  SmallPtrSet<const CountedLoop *, 4> uneven;
  DenseMap<const Object *, int> arrays;
  DenseMap<const Object *, SmallVector<const Access *>> stores;
  std::map<const Object *, Polynomial> origins;
  std::map<std::vector<int>, int> lines;
};

} // namespace

void emitLaunchNote(IRBuilderBase &builder, ConstructCalls &construct, const HostEvaluator &host,
                    const Mappings &mappings, const NotedLaunch &launch) {
  emitWhenProfiling(builder, [&] {
    construct.call("gw_begin_note");
    HostEvaluator own = host;
    NoteWriter writer(builder, own, launch);
    writer.addLoops();
    writer.addAccesses();
    if (launch.variant.isFallback)
      writer.addCauses(mappings);
    writer.emit(construct);
  });
}

} // namespace gangway
