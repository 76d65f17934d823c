// Maps the data of a compute construct, and tests what its best plan assumes about that data.
#pragma once

#include "host/Spans.h"
#include "plan/Plan.h"
#include "region/DataRules.h"

namespace gangway {

class Mappings {
public:
  /// Emits gw_map.
  Mappings(llvm::IRBuilderBase &builder, Facts &facts, ConstructCalls &construct,
           HostEvaluator &host, llvm::ArrayRef<DataDecision> decisions);

  /// The same mappings, for another nest of the region.
  Mappings(const Mappings &other, Facts &facts, HostEvaluator &host)
      : builder(other.builder), facts(facts), construct(other.construct), host(host),
        records(other.records), devices(other.devices) {}

  /// What a Data input is.
  [[nodiscard]] llvm::Value *deviceAddress(const Capture &capture) const {
    return devices.lookup(&capture);
  }
  /// What a Lowest or a Limit input is.
  [[nodiscard]] llvm::Value *edgeOf(const Input &input) const;
  /// The size of the mapping or allocation that its data is in, or -1 if that is not known.
  [[nodiscard]] llvm::Value *presentBytes(const Capture &capture) const;
  /// Whether the memory that the capture was found in has all that the nest may touch of it.
  llvm::Value *holdsFootprint(const Capture &capture);
  /// Whether all that `plan.best` assumes is so.
  llvm::Value *assumptionsHold(const Plan &plan);
  llvm::Value *assumptionsHold(const Plan::Fused &fused);

private:
  DataRecord recordOf(const DataDecision &data);
  /// The records that may put on the device a piece of a global that a routine names.
  [[nodiscard]] std::vector<size_t> partsOfGlobals(llvm::ArrayRef<DataRecord> all) const;
  void addFootprintRanges(const DataDecision &data, DataRecord &record);
  Span addressesOf(const Object &object);
  /// As offsets from the capture's data, which have no bounds where the host's memory is used.
  [[nodiscard]] Span presentPartOf(const Capture &capture) const;
  /// Stops the program if the device has only some members of the structure or structures of
  /// `data`, and the region uses another.
  void refuseAbsentMembers(const DataDecision &data);
  void refuseIf(llvm::Value *condition, const std::string &text);
  llvm::Value *areApart(llvm::ArrayRef<std::pair<const Object *, const Object *>> pairs);
  llvm::Value *mayBeSolved(const System &system);

  llvm::IRBuilderBase &builder;
  Facts &facts;
  ConstructCalls &construct;
  HostEvaluator &host;
  llvm::DenseMap<const Capture *, size_t> records;
  llvm::DenseMap<const Capture *, llvm::Value *> devices;
};

} // namespace gangway
