// The flags that the middle end's stages read.
#pragma once

#include "support/Listing.h"

#include <cstdint>
#include <string>

namespace gangway {

struct PipelineOptions {
  unsigned targets = 0;      ///< gw_target bits.
  std::uint64_t unitId = 0;  ///< Differs between any two objects of a program.
  bool legacy = false;       ///< Take the vendor's reading where it differs from the standard's.
  bool safePointers = false; ///< -Msafeptr: pointers never alias.
  bool findsLoops = true;    ///< -acc=autopar.
  bool fuses = true;         ///< Without it, as by -gpu=nofuse, each nest has its own launch.
  bool checksBounds = false; ///< -Mbounds.
  bool checksCopies = false; ///< -gpu=check.
  bool compares = false;     ///< -gpu=autocompare.
  Listing *info = nullptr;   ///< Where -Minfo goes, if it was asked for.
  std::string printAfter;    ///< A stage after which to print the module, or `all`.
};

} // namespace gangway
