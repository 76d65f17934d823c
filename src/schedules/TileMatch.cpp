// Recognises the nests that can run in tiles, and finds what they stage.
#include "schedules/Tiles.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

/// With fewer rows or columns than this, nearly all of any tile would be wasted.
constexpr std::int64_t narrowestSide = 8;
/// The operations on a copied value that each thread which uses it may repeat.
constexpr unsigned mostRepeated = 2;

/// What the values of a band depend on.
class Sources {
public:
  enum : std::uint8_t { Row = 1, Column = 2, Inner = 4, Other = 8 };

  Sources(Facts &facts, const Variant &variant, const Tiling &tiling)
      : facts(facts), variant(variant), top(*tiling.band.front()), rows(tiling.sides[0].loop),
        columns(*tiling.sides[1].loop),
        isTrusted(
            all_of(tiling.band, [&](const CountedLoop *loop) { return facts.isTrusted(*loop); })),
        known{{columns.counter, Column}, {tiling.inner->counter, Inner}} {
    if (rows)
      known[rows->counter] = Row;
    if (tiling.triangle && tiling.triangle->sharesEnd) {
      known[columns.counter] = Row | Column;
      skew = tiling.triangle->narrows ? 1 : -1;
    }
  }

  /// `Other` is anything that a thread could not compute for another's iteration.
  unsigned of(Value *value) {
    if (const auto found = known.find(value); found != known.end())
      return found->second;
    if (!top.defines(value) || Nest::isCounter(value))
      return 0;
    auto *instruction = cast<Instruction>(value);
    if (isa<PHINode>(value) || !runsForSomeColumn(*instruction->getParent()) ||
        !(facts.memory.isUnchanged(*instruction, &top, variant.assume) ||
          isVouchedFor(*instruction)))
      return Other;
    unsigned sources = 0;
    for (Value *operand : instruction->operand_values())
      sources |= of(operand);
    known[value] = sources;
    if (skew && (sources & Column) && !(sources & Other) && isSameInEachRow(value))
      sources &= ~Row;
    return known[value] = sources;
  }

  /// How far `load` moves with `loop`, whose counter is `source`, if that is always the same.
  std::optional<Polynomial> strideOf(LoadInst &load, const CountedLoop &loop, unsigned source) {
    const auto [root, offset] = facts.polynomials.addressOf(load.getPointerOperand());
    Polynomial stride = offset.coefficient(loop.counter);
    const auto isSteady = [&](Value *each) {
      return Nest::isCounter(each) || !(of(each) & source);
    };
    if (!facts.host.has(stride) || !isSteady(root) || !offset.allAtoms(isSteady))
      return std::nullopt;
    return stride;
  }

private:
  /// Where the user says that the elements are independent, only the one that reads something may
  /// write it, and that comes after its inner loop. So tables of rows need no analysis.
  [[nodiscard]] bool isVouchedFor(const Instruction &instruction) const {
    const auto *load = dyn_cast<LoadInst>(&instruction);
    return rows && isTrusted && load && load->isSimple();
  }

  /// In `for (j = i; ...)`, `j` is the sum of two counters, and yet it names a column.
  bool isSameInEachRow(Value *value) {
    Polynomial sum;
    if (value->getType()->isPointerTy()) {
      const auto [root, offset] = facts.polynomials.addressOf(value);
      if (of(root) & Row)
        return false;
      sum = offset;
    } else if (value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64) {
      sum = facts.polynomials.of(value);
    } else {
      return false;
    }
    const Polynomial counter = facts.polynomials.of(columns.counter) -
                               (facts.polynomials.of(rows->counter) * Polynomial(skew));
    return sum.with(columns.counter, counter).allAtoms([&](Value *atom) {
      return atom == columns.counter || !(of(atom) & Row);
    });
  }

  /// Among all pairs, `if (i != j)` leaves out no `j` altogether.
  bool runsForSomeColumn(const BasicBlock &block) {
    if (facts.nest.alwaysRuns(&block))
      return true;
    const BasicBlock *before = block.getSinglePredecessor();
    if (rows || !before || !facts.nest.alwaysRuns(before) ||
        !isa<ICmpInst>(before->getTerminator()->getOperand(0)))
      return false;
    const Constraints guards = guardsOf(facts.nest, facts.polynomials, &block);
    return guards.nonzero.size() == 1 && guards.atLeastZero.empty() &&
           guards.nonzero[0].coefficient(columns.counter).asConstant().value_or(0) != 0 &&
           guards.nonzero[0].allAtoms(
               [&](Value *atom) { return Nest::isCounter(atom) || !top.defines(atom); });
  }

  Facts &facts;
  const Variant &variant;
  const CountedLoop &top, *rows, &columns;
  bool isTrusted;
  std::int64_t skew = 0; ///< A column is its loop's counter plus this times the row's.
  DenseMap<const Value *, unsigned> known;
};

/// The first load in `inner` that `value` comes from, or null.
const Access *loadBehind(const Facts &facts, Value *value, const CountedLoop &inner) {
  if (!inner.defines(value) || isa<PHINode>(value))
    return nullptr;
  for (const Access *access : facts.memory.of(cast<Instruction>(value)))
    return access;
  for (Value *operand : cast<Instruction>(value)->operand_values())
    if (const Access *found = loadBehind(facts, operand, inner))
      return found;
  return nullptr;
}

/// The load that `value` is, or follows cheaply from, as `alpha * a[i][k]` does; or null.
LoadInst *loadScaledBy(Sources &sources, Instruction *value) {
  for (unsigned operations = 0; operations <= mostRepeated; ++operations) {
    if (auto *load = dyn_cast<LoadInst>(value))
      return load;
    const auto varying = to_vector(make_filter_range(
        value->operand_values(), [&](Value *each) { return sources.of(each) & Sources::Inner; }));
    if (varying.size() != 1 ||
        !is_contained<unsigned>({Instruction::FMul, Instruction::FAdd, Instruction::FSub,
                                 Instruction::FNeg, Instruction::FPExt},
                                value->getOpcode()))
      break;
    value = cast<Instruction>(varying.front());
  }
  return nullptr;
}

bool canCopyAsynchronously(const Facts &facts, const LoadInst &load) {
  const std::uint64_t bytes = load.getDataLayout().getTypeAllocSize(load.getType());
  return load.isSimple() && (bytes == 4 || bytes == 8) && load.getAlign() >= bytes &&
         facts.memory.of(&load).size() == 1 &&
         facts.memory.isGlobalMemory(*facts.memory.of(&load).front()->object);
}

void stage(Facts &facts, Sources &sources, Value *value, Tiling &tiling, size_t index) {
  const CountedLoop &inner = *tiling.inner;
  Tiling::Side &side = tiling.sides.at(index);
  const Access *load = loadBehind(facts, value, inner);
  if (!load || any_of(side.values, [&](const auto &staged) { return staged.value == value; }))
    return;
  const auto stepOf = [&](const CountedLoop &each) {
    const Polynomial step = load->offset.value_or(Polynomial()).coefficient(each.counter);
    return step.isZero() ? INT64_MAX : std::abs(facts.host.sample(step));
  };
  Tiling::Staged &staged = side.values.emplace_back(
      Tiling::Staged{cast<Instruction>(value), !side.loop || stepOf(inner) < stepOf(*side.loop)});
  LoadInst *copied = side.loop ? loadScaledBy(sources, staged.value) : nullptr;
  if (!copied || !canCopyAsynchronously(facts, *copied))
    return;
  if (const std::optional<Polynomial> step = sources.strideOf(*copied, inner, Sources::Inner)) {
    staged.copied = copied;
    staged.stepBytes = *step;
    staged.placeBytes =
        sources.strideOf(*copied, *side.loop, index ? Sources::Column : Sources::Row);
  }
}

/// Stages the values of one side that the inner loop combines with anything else. It fails if the
/// instructions that do so use memory.
bool findStaged(Facts &facts, Sources &sources, Tiling &tiling) {
  const unsigned both = tiling.hasRows() ? Sources::Row | Sources::Column : Sources::Column;
  for (const Item &item : tiling.inner->body)
    for (Instruction *each : item.instructions()) {
      const unsigned from = sources.of(each);
      if (hasEffect(*each))
        return false;
      if (each->isTerminator() || (!(from & Sources::Other) && (from & both) != both))
        continue;
      const unsigned address = isa<LoadInst>(each) ? sources.of(each->getOperand(0)) : from;
      const bool isShared = !(address & Sources::Other) && (address & both) != both;
      if (each->mayReadFromMemory() && (address & (Sources::Inner | Sources::Other)) && !isShared)
        return false;
      // A tile on the diagonal also combines rows and columns that the nest never pairs.
      if (tiling.triangle && each->isIntDivRem() && !isSafeToSpeculativelyExecute(each))
        return false;
      ++tiling.combining;
      for (Value *operand : each->operand_values())
        if (sources.of(operand) == ((both & Sources::Row) | Sources::Inner))
          stage(facts, sources, operand, tiling, 0);
        else if (tiling.hasRows() && sources.of(operand) == (Sources::Column | Sources::Inner))
          stage(facts, sources, operand, tiling, 1);
    }
  return !tiling.sides[0].values.empty() && (!tiling.hasRows() || !tiling.sides[1].values.empty());
}

/// Takes apart what a step leaves in `sum`.
class Terms {
public:
  Terms(const Tiling &tiling, const PHINode &sum) : tiling(tiling), sum(sum) {}

  /// None, unless that is the old sum and products of a value from each side.
  std::vector<Tiling::Term> find() {
    return add(tiling.inner->next(&sum), false) && hasSum ? terms : std::vector<Tiling::Term>();
  }

private:
  static constexpr size_t mostTerms = 4;

  bool add(Value *value, bool isNegated) {
    if (value == &sum)
      return !isNegated && !std::exchange(hasSum, true);
    Value *a = nullptr, *b = nullptr, *c = nullptr;
    if (match(value, m_FAdd(m_Value(a), m_Value(b))))
      return add(a, isNegated) && add(b, isNegated);
    if (match(value, m_FNeg(m_Value(a))))
      return add(a, !isNegated);
    if (match(value, m_FSub(m_Value(a), m_Value(b))))
      return add(a, isNegated) && add(b, !isNegated);
    if (match(value, m_Intrinsic<Intrinsic::fmuladd>(m_Value(a), m_Value(b), m_Value(c))) ||
        match(value, m_Intrinsic<Intrinsic::fma>(m_Value(a), m_Value(b), m_Value(c))))
      return add(c, isNegated) && (addProduct({a, b}, isNegated) || addProduct({b, a}, isNegated));
    return match(value, m_FMul(m_Value(a), m_Value(b))) &&
           (addProduct({a, b}, isNegated) || addProduct({b, a}, isNegated));
  }

  bool addProduct(std::array<Value *, 2> factors, bool isNegated) {
    Tiling::Term term{{}, isNegated};
    for (const auto [side, factor, index] : zip_equal(tiling.sides, factors, term.factors)) {
      index = find_if(side.values, [&](const auto &each) { return each.value == factor; }) -
              side.values.begin();
      if (index == side.values.size())
        return false;
    }
    terms.push_back(term);
    return terms.size() <= mostTerms;
  }

  const Tiling &tiling;
  const PHINode &sum;
  std::vector<Tiling::Term> terms;
  bool hasSum = false;
};

std::vector<Tiling::Term> termsOf(const Verdict &inner, const Tiling &tiling) {
  if (inner.carried.size() != 1 || !inner.carried[0].phi->getType()->isDoubleTy())
    return {};
  std::vector<Tiling::Term> terms = Terms(tiling, *inner.carried[0].phi).find();
  // The tensor cores take several steps of one term before those of the next.
  if (terms.size() > 1 && !inner.parallel)
    terms.clear();
  return terms;
}

/// The trips of `loop`, or any number below 1 if it has none. An unsigned loop has a test for that,
/// which can be left out if it starts at a sum of counters.
Polynomial lengthOf(Facts &facts, const CountedLoop &loop) {
  CmpPredicate order;
  Value *first = nullptr, *bound = nullptr, *count = nullptr;
  if (facts.host.has(loop.trips) || !facts.host.canBoundTrips(loop) ||
      !match(loop.trips,
             m_Select(m_ICmp(order, m_Value(first), m_Value(bound)), m_Value(count), m_Zero())) ||
      (order != CmpInst::ICMP_ULT && order != CmpInst::ICMP_ULE))
    return facts.host.tripsOf(loop);
  const Polynomial start = facts.polynomials.of(first);
  const Polynomial length =
      facts.polynomials.of(bound) - start + Polynomial(order == CmpInst::ICMP_ULE);
  const bool isExact = length == facts.polynomials.of(count) && start.allAtoms(Nest::isCounter) &&
                       all_of(start.terms(), [](const auto &term) { return term.second > 0; });
  return isExact ? length : facts.host.tripsOf(loop);
}

/// The ways to lay out `band` with these rows and columns, as far as its trip counts tell.
std::vector<Tiling> shapesOf(Facts &facts, const Band &band, const CountedLoop *rows,
                             const CountedLoop &columns) {
  Tiling tiling{.sides = {{{rows}, {&columns}}}, .band = band, .inner = band.back()->children[0]};
  for (const CountedLoop *loop : band) {
    if (loop != &columns && !facts.host.has(facts.host.tripsOf(*loop)))
      return {};
    if (loop != &columns && loop != rows)
      tiling.batch.push_back(loop);
  }
  Polynomial &longest = tiling.sides[1].extent = lengthOf(facts, columns);
  std::int64_t slope = 0;
  if (rows) {
    tiling.sides[0].extent = facts.host.tripsOf(*rows);
    slope = longest.coefficient(rows->counter).asConstant().value_or(0);
  }
  if (std::abs(slope) == 1)
    longest = longest.with(rows->counter,
                           slope < 0 ? Polynomial() : tiling.sides[0].extent - Polynomial(1));
  if (!facts.host.has(longest))
    return {};
  if (!slope)
    return {tiling};
  std::vector<Tiling> shapes(2, tiling);
  shapes[0].triangle = {slope < 0, false};
  shapes[1].triangle = {slope < 0, true};
  return shapes;
}

std::optional<Tiling> attempt(const Variant &variant, const Band &band, const CountedLoop *rows,
                              const CountedLoop &columns) {
  for (Tiling &tiling : shapesOf(*variant.facts, band, rows, columns)) {
    Sources sources(*variant.facts, variant, tiling);
    if (!findStaged(*variant.facts, sources, tiling))
      continue;
    const Verdict &inner = variant.of(*tiling.inner);
    tiling.terms = termsOf(inner, tiling);
    tiling.canSplit = rows && tiling.batch.empty() && inner.parallel &&
                      all_of(inner.carried, [](const Carried &each) {
                        return each.kind == Carried::Kind::Reduced && each.fold == Fold::Add;
                      });
    return tiling;
  }
  return std::nullopt;
}

} // namespace

std::optional<Tiling> matchTiles(const Variant &variant, const KernelPlan &kernel) {
  if (!kernel.shared)
    return std::nullopt;
  Facts &facts = *variant.facts;
  const Band band = bandFrom(facts, variant, *kernel.shared);
  const CountedLoop *inner = soleInnerLoop(facts, variant, *band.back());
  if (!inner || !inner->cycle->isInnermost() || inner->carried().empty() ||
      isShort(facts, *inner) || !facts.host.has(facts.host.tripsOf(*inner)) ||
      hasPrivateMemory(facts, *band.front()) || any_of(band, [](const CountedLoop *loop) {
        return !loop->carried().empty() || !loop->arrayReductions.empty();
      }))
    return std::nullopt;
  if (band.size() == 1)
    return attempt(variant, band, nullptr, *band.front());
  // The columns are what walks memory best outside the inner loop: usually a store.
  const auto cost = [&](const CountedLoop *loop) {
    return scatterOf(facts, *loop, *band.back()) - scatterOf(facts, *loop, *inner);
  };
  Band loops = band;
  erase_if(loops, [&](const CountedLoop *loop) {
    return facts.host.tripsOf(*loop).asConstant().value_or(narrowestSide) < narrowestSide;
  });
  sort(loops, [&](auto *a, auto *b) {
    if (isShort(facts, *a) != isShort(facts, *b))
      return isShort(facts, *b);
    return cost(a) != cost(b) ? cost(a) < cost(b) : a != b && b->encloses(a);
  });
  for (const CountedLoop *columns : loops)
    for (const CountedLoop *rows : loops)
      if (rows != columns)
        if (std::optional<Tiling> found = attempt(variant, band, rows, *columns))
          return found;
  return std::nullopt;
}

} // namespace gangway
