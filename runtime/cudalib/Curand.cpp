// The routines of modules/curand.cuf whose counts and seeds may be integers of any kind.
#include "runtime/api/Descriptor.h"

using namespace gangway::runtime;

// NOLINTBEGIN(bugprone-macro-parentheses): one line for each routine.
#define SETTING(name)                                                                              \
  int curand##name(void *, std::uint64_t);                                                         \
  int gw_curand##name(void *generator, const gw_descriptor *value) {                               \
    return curand##name(generator, integerIn(value));                                              \
  }
#define PLAIN(name)                                                                                \
  int curand##name(void *, void *, std::size_t);                                                   \
  int gw_curand##name(void *generator, void *array, const gw_descriptor *count) {                  \
    return curand##name(generator, array, integerIn(count));                                       \
  }
#define SHAPED(name, Real)                                                                         \
  int curand##name(void *, void *, std::size_t, Real, Real);                                       \
  int gw_curand##name(void *generator, void *array, const gw_descriptor *count, Real mean,         \
                      Real deviation) {                                                            \
    return curand##name(generator, array, integerIn(count), mean, deviation);                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

SETTING(SetPseudoRandomGeneratorSeed)
SETTING(SetGeneratorOffset)
SETTING(SetStream)
PLAIN(Generate)
PLAIN(GenerateLongLong)
PLAIN(GenerateUniform)
PLAIN(GenerateUniformDouble)
SHAPED(GenerateNormal, float)
SHAPED(GenerateNormalDouble, double)
SHAPED(GenerateLogNormal, float)
SHAPED(GenerateLogNormalDouble, double)

} // extern "C"
