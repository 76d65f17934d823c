// Computes in the host function what HostValues says that it can.
#pragma once

#include "analysis/Facts.h"
#include "host/ConstructCalls.h"

namespace gangway {

/// An evaluator remembers what it has computed, so each branch of the host's code needs a copy of
/// it.
class HostEvaluator {
public:
  HostEvaluator(llvm::IRBuilderBase &builder, Facts &facts, ConstructCalls &construct)
      : builder(builder), facts(facts), construct(construct) {}
  /// For another version of the nest.
  HostEvaluator(const HostEvaluator &other, Facts &facts)
      : builder(other.builder), facts(facts), construct(other.construct), known(other.known),
        inputs(other.inputs), descriptors(other.descriptors) {}

  llvm::Value *of(llvm::Value *value);
  llvm::Value *of(const Polynomial &polynomial);
  /// For an input that is known before the data is mapped.
  llvm::Value *of(const Input &input);

  /// Bounds on `polynomial` over all values of the counters.
  llvm::Value *greatest(const Polynomial &polynomial, const Extents &extents);
  llvm::Value *least(const Polynomial &polynomial, const Extents &extents);
  /// At least 0, or null if the host cannot know.
  llvm::Value *mostTrips(const CountedLoop &loop);

  /// An address in the capture's own storage. That of an absent one holds zeros.
  llvm::Value *storageOf(const Capture &capture, std::uint64_t offset);
  /// The host address of the capture's data.
  llvm::Value *baseOf(const Capture &capture);

  /// What gw_member_descriptor gives.
  struct Descriptor {
    llvm::Value *copy, *leadsToDevice;
  };
  Descriptor descriptorOf(const Capture &capture);

  /// The size of the elements of a capture that is a vector or a span.
  llvm::Value *bytesOfContainer(const Capture &capture);

  /// `count` for each multiprocessor of the card that runs the construct.
  llvm::Value *forEachMultiprocessor(std::int64_t count);
  /// `count` times enough blocks for about one on each of those.
  llvm::Value *blocksToFill(std::int64_t count = 1);
  /// `count` times enough to keep the card busy, if each thread has several iterations in flight.
  llvm::Value *threadsToFill(std::int64_t count = 1);

  llvm::Value *max(llvm::Value *first, llvm::Value *second);
  llvm::Value *min(llvm::Value *first, llvm::Value *second);

private:
  llvm::Value *ofInput(unsigned number);
  /// The least and greatest values.
  std::pair<llvm::Value *, llvm::Value *> rangeOf(const Bounded &value);
  /// Host memory that holds what the device has of the capture's data, or else what the host has.
  llvm::Value *copyOf(const Capture &capture);
  llvm::Value *read(const char *function, llvm::Value *place, llvm::Type *type);

  llvm::IRBuilderBase &builder;
  Facts &facts;
  ConstructCalls &construct;
  llvm::DenseMap<const void *, llvm::Value *> known;
  llvm::DenseMap<unsigned, llvm::Value *> inputs; ///< By number.
  llvm::DenseMap<const Capture *, Descriptor> descriptors;
};

} // namespace gangway
