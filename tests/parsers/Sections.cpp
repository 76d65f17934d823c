// The input stands in turn for each thing that we read from an object or a program.
#include "Fuzzer.h"

#include "accelinfo/Summary.h"
#include "markers/ExternalCalls.h"
#include "runtime/base/Status.h"
#include "target/DeviceSection.h"

#include <llvm/Support/Base64.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace gangway {
namespace {

void readDeviceSection(StringRef input) {
  const auto units = expectedToOptional(decodeUnits(input));
  if (!units)
    return;
  for (const DeviceUnit &unit : *units) {
    const std::string bytes = encodeUnit(unit);
    const auto again = expectedToOptional(decodeUnits(bytes));
    require(again && again->size() == 1 && encodeUnit(again->front()) == bytes,
            "a unit survives its encoding");
  }
}

/// One changed bit must not give different code.
void damageUnit(StringRef input) {
  DeviceUnit unit{7, 4, {}, input};
  unit.index.kernels = {"kernel"};
  std::string damaged = encodeUnit(unit);
  const std::size_t bit = xxh3_64bits(input) % (damaged.size() * 8);
  damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
  if (const auto units = expectedToOptional(decodeUnits(damaged)))
    require(units->size() == 1 && units->front().bitcode == input &&
                units->front().index.kernels == unit.index.kernels,
            "damage is noticed");
}

void readCalls(StringRef input) {
  Diagnostics diagnostics(nulls(), "");
  const auto defines = [](llvm::StringRef) { return true; };
  checkExternalCalls(input, defines, diagnostics);
  checkExternalCalls(encodeBase64(input), defines, diagnostics);
}

void readProgram(StringRef input) {
  static const int file = memfd_create("program", 0);
  require(ftruncate(file, 0) == 0 &&
              pwrite(file, input.data(), input.size(), 0) == std::ssize(input),
          "the input can be stored");
  runtime::survivesFaults = true;
  try {
    const accelinfo::Summary summary =
        accelinfo::readSummary("/proc/self/fd/" + std::to_string(file));
    require(summary.codes.size() * 16 <= input.size(), "a summary is no longer than its file");
    for (const gw_image_code &code : summary.codes)
      require(code.capability > 0, "a summary lists only code that it holds");
  } catch (const runtime::SurvivedFault &) { // NOLINT(bugprone-empty-catch): it was refused.
  }
}

} // namespace

void fuzz(StringRef input) {
  readDeviceSection(input);
  damageUnit(input);
  readCalls(input);
  readProgram(input);
}

} // namespace gangway
