// Values as they appear in reports.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace gangway::runtime {

/// With its quotes. Bytes that are not UTF-8 are taken as Latin-1.
std::string jsonString(const char *text);

/// `128` or `32x4`.
std::string extentText(const std::array<std::int64_t, 3> &extent);

} // namespace gangway::runtime
