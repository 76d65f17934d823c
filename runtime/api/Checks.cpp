// The calls that -Mbounds and -gpu=check put in host code. See abi/gangway_checks.h.
#include "abi/gangway_checks.h"
#include "runtime/api/Descriptor.h"
#include "runtime/core/Section.h"
#include "runtime/emulator/Machine.h"

using namespace gangway::runtime;
using namespace gangway::runtime::emulator;

namespace {

using Notice = void (Copies::*)(const gw_site *, Span);

void tell(Notice notice, const gw_site *site, const void *address, std::size_t bytes) {
  auto *begin = static_cast<char *>(const_cast<void *>(address));
  if (!Copies::exist)
    return;
  const std::scoped_lock lock(machine().mutex);
  (machine().copies.*notice)(site, {begin, begin + bytes});
}

void tellOfArray(Notice notice, const gw_site *site, const void *descriptor) {
  const auto *array = static_cast<const gw_descriptor *>(descriptor);
  if (!Copies::exist || !array || !array->base)
    return;
  std::vector<gw_range> ranges;
  for (const gw_dimension &dimension : dimensionsOf(*array))
    ranges.push_back({0, dimension.extent, dimension.stride, 0});
  Section(array->base, array->element_bytes, ranges).forEachRuns([&](const Runs &runs) {
    for (std::size_t row = 0; row < runs.rows; ++row)
      tell(notice, site, runs.begin + (row * runs.pitch), runs.width);
  });
}

} // namespace

void gw_check_failed(const char *file, std::int64_t line, const char *format, std::int64_t first,
                     std::int64_t second, std::int64_t third) {
  const gw_site site{file, "", line};
  fatal(&site, gangway::runtime::format(format, first, second, third));
}

void gw_host_reads(const gw_site *site, const void *address, std::int64_t bytes) {
  tell(&Copies::onHostRead, site, address, bytes);
}

void gw_host_wrote(const gw_site *site, const void *address, std::int64_t bytes) {
  tell(&Copies::onHostWrite, site, address, bytes);
}

void gw_host_reads_array(const gw_site *site, const void *descriptor) {
  tellOfArray(&Copies::onHostRead, site, descriptor);
}

void gw_host_wrote_array(const gw_site *site, const void *descriptor) {
  tellOfArray(&Copies::onHostWrite, site, descriptor);
}

void gw_host_forgets(const void *address, std::int64_t bytes) {
  tell(&Copies::onHostRelease, nullptr, address, std::max<std::int64_t>(bytes, 1));
}
