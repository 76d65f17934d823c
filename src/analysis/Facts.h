// The analyses of one nest, which hold under any assumption.
#pragma once

#include "analysis/HostValues.h"
#include "analysis/Memory.h"

namespace gangway {

struct Facts {
  Facts(const Nest &nest, bool safePointers)
      : nest(nest), memory(nest, polynomials, safePointers), host(nest, polynomials) {}

  const Nest &nest;
  Polynomials polynomials;
  Memory memory;
  HostValues host;
};

} // namespace gangway
