// The routines of modules/nvtx.f90 that take Fortran's strings.
#include "runtime/api/Descriptor.h"

#include <array>
#include <string>

using namespace gangway::runtime;

namespace {

/// The layout of nvtxEventAttributes_t.
struct Attributes {
  std::uint16_t version = 3;
  std::uint16_t bytes = sizeof(Attributes);
  std::uint32_t category = 0;
  std::int32_t hasColour = 0;
  std::uint32_t colour = 0;
  std::array<std::uint64_t, 2> payload{};
  std::int32_t isAscii = 1;
  const char *message = nullptr;
};

std::string textOf(const gw_descriptor &string) {
  const std::string_view padded(string.base, string.element_bytes);
  return std::string(padded.substr(0, padded.find_last_not_of(' ') + 1));
}

} // namespace

extern "C" {

int nvtxRangePushEx(const Attributes *);
int nvtxRangePushA(const char *);
std::uint64_t nvtxRangeStartA(const char *);
int nvtxRangePop();
void nvtxMarkA(const char *);

void gw_nvtx_start_range(const gw_descriptor *name, const gw_descriptor *id) {
  constexpr std::array<std::uint32_t, 6> colours{0xff2a9d8f, 0xffe9c46a, 0xffe76f51,
                                                 0xff457b9d, 0xff9b5de5, 0xff8ab17d};
  const std::string text = textOf(*name);
  const Attributes attributes{
      .hasColour = id != nullptr,
      .colour = colours[static_cast<std::uint64_t>(integerIn(id)) % colours.size()],
      .message = text.c_str()};
  nvtxRangePushEx(&attributes);
}

void gw_nvtx_end_range() { nvtxRangePop(); }
int gw_nvtx_range_push(const gw_descriptor *name) { return nvtxRangePushA(textOf(*name).c_str()); }
std::uint64_t gw_nvtx_range_start(const gw_descriptor *name) {
  return nvtxRangeStartA(textOf(*name).c_str());
}
void gw_nvtx_mark(const gw_descriptor *name) { nvtxMarkA(textOf(*name).c_str()); }

} // extern "C"
