#include "analysis/Strides.h"

using namespace llvm;

namespace gangway {

bool isShort(Facts &facts, const CountedLoop &loop) {
  constexpr std::int64_t fewestVectorTrips = 16;
  return facts.host.tripsOf(loop).asConstant().value_or(fewestVectorTrips) < fewestVectorTrips;
}

double scatterOf(Facts &facts, const CountedLoop &loop, const CountedLoop &within) {
  constexpr double widest = 8;
  constexpr double irregular = 4;
  constexpr double writeWeight = 1.5;
  double total = 0;
  for (const Access *access : facts.memory.in(within)) {
    if (access->object->kind == Object::Kind::Private || !access->object->root)
      continue;
    // Only what follows from this loop's counter counts, not what inner loops add.
    const auto isSteady = [&](Value *atom) {
      SetVector<Value *> sources;
      sources.insert(atom);
      for (size_t next = 0; next < sources.size(); ++next)
        if (loop.defines(sources[next]) && !isa<PHINode>(sources[next]))
          sources.insert_range(cast<Instruction>(sources[next])->operand_values());
      return !sources.contains(loop.counter);
    };
    double cost = irregular;
    if (!isSteady(access->object->root)) {
      cost = widest;
    } else if (access->offset && access->offset->without(loop.counter).allAtoms(isSteady)) {
      const std::int64_t step = facts.host.sample(access->offset->coefficient(loop.counter));
      cost = std::min(widest,
                      std::abs(static_cast<double>(step)) / static_cast<double>(access->bytes));
    }
    total += access->writes ? writeWeight * cost : cost;
  }
  return total;
}

MapVector<Value *, std::uint64_t> byteStridesOf(Facts &facts, const CountedLoop &loop) {
  MapVector<Value *, std::uint64_t> strides;
  for (const Access *access : facts.memory.in(loop)) {
    const Polynomial step = access->offset.value_or(Polynomial()).coefficient(loop.counter);
    if (step.terms().size() != 1 || !access->isPlain())
      continue;
    const auto &[atoms, factor] = *step.terms().begin();
    if (atoms.size() == 1 && std::abs(factor) == 1 && !loop.defines(atoms.front().value))
      strides.try_emplace(atoms.front().value, access->bytes);
  }
  return strides;
}

} // namespace gangway
