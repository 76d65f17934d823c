// OpenACC's data rules, for a device with memory of its own. See gw_data for the records.
//
// The clauses of one directive act together: data that several of them name, under any names, is
// copied in if any of them says so, and likewise out. The caller holds the context's lock.
#pragma once

#include "runtime/core/Context.h"

#include <span>

namespace gangway::runtime {

void mapData(const Operation &operation, std::span<gw_data> records);
void unmapData(const Operation &operation, std::span<gw_data> records);
void enterData(const Operation &operation, std::span<gw_data> records);
void exitData(const Operation &operation, std::span<gw_data> records);
void updateData(const Operation &operation, std::span<gw_data> records);
/// Removes what `enter data` has left on the device of a variable that is ending.
void forgetData(const Operation &operation, Span variable);

/// The device memory that a mapped record lies in; empty if that is not known.
Span extentOf(Context &context, const gw_data &record);
/// See gw_stays_mapped.
bool staysMapped(Context &context, std::span<const gw_data> records);
/// Whether the data of a mapped record will leave the device with it.
bool isSoleHolder(Context &context, const gw_data &record);

} // namespace gangway::runtime
