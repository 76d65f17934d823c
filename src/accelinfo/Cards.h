// What gwaccelinfo says about the driver and about each card, and its test of a card.
#pragma once

#include "accelinfo/Report.h"
#include "runtime/base/Device.h"

namespace gangway::accelinfo {

Table driverRows(const runtime::Device &anyCard);
/// In the order and the words of the vendor's tool, whose output scripts search.
Table cardRows(runtime::Device &card);

/// Copies data to the card, runs a kernel on it and copies it back. Returns what went wrong, if
/// any.
std::string checkCard(runtime::Device &card);

} // namespace gangway::accelinfo
