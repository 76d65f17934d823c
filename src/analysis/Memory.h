// What a region reads and writes, and which of those accesses may meet.
#pragma once

#include "nest/Nest.h"

namespace gangway {

/// A piece of memory, known by the value that its addresses start from.
struct Object {
  enum class Kind : std::uint8_t {
    Captured,
    Private,  ///< An alloca of the region.
    Global,   ///< One that only an inlined function names.
    Indirect, ///< Behind a pointer that the region loads or computes; with no root, behind a call.
  };
  Kind kind = Kind::Indirect;
  llvm::Value *root = nullptr;
  const Capture *capture = nullptr;
  std::string name;
  bool escapes = false; ///< Its address is stored, so Indirect accesses may reach it.
  bool read = false, written = false;
  /// For a Private: the loop whose iterations each have their own, or null for the region.
  const CountedLoop *scope = nullptr;
  bool perThread = false; ///< The copy of an array reduction.
};

struct Access {
  llvm::Instruction *at = nullptr;
  const Object *object = nullptr;
  const CountedLoop *loop = nullptr;
  std::optional<Polynomial> offset{}; ///< In bytes from the root; none if unknown.
  std::uint64_t bytes = 0;
  bool reads = false, writes = false, atomic = false;

  /// Whether it is a load or a store that may be moved, merged or left out.
  [[nodiscard]] bool isPlain() const {
    return llvm::isa<llvm::LoadInst, llvm::StoreInst>(at) && !atomic && !at->isVolatile();
  }
};

/// Accesses with the same key conflict with the same others.
inline auto conflictKeyOf(const Access &access) {
  const bool hasType = llvm::isa<llvm::LoadInst, llvm::StoreInst>(access.at);
  return std::tuple(access.object, access.bytes, access.writes,
                    hasType ? llvm::getLoadStoreType(access.at) : nullptr,
                    access.at->getMetadata(llvm::LLVMContext::MD_tbaa));
}

/// Whether different captures are taken to be apart. The host then tests that they are.
enum class Assume : std::uint8_t { Nothing, Disjoint };

class Memory {
public:
  /// With `safePointers`, different pointers never reach the same data.
  Memory(const Nest &nest, Polynomials &polynomials, bool safePointers);

  std::deque<Object> objects;
  std::vector<Access> accesses;

  [[nodiscard]] bool mayAlias(const Object &first, const Object &second, Assume assume) const;
  /// Whether one of the two may write what the other touches, wherever in their objects that is.
  [[nodiscard]] bool conflict(const Access &first, const Access &second, Assume assume) const;
  [[nodiscard]] std::vector<const Access *> of(const llvm::Instruction *instruction) const;
  [[nodiscard]] std::vector<const Access *> in(const CountedLoop &loop) const;
  /// Whether nothing in `scope`, or in the region if that is null, writes what `reader` reads.
  [[nodiscard]] bool isUnchanged(const llvm::Instruction &reader, const CountedLoop *scope,
                                 Assume assume) const;
  /// Whether `value` is the same in every iteration of `loop`.
  [[nodiscard]] bool isInvariant(const llvm::Value *value, const CountedLoop &loop,
                                 Assume assume) const;
  /// Whether `object` is sure to be in neither a thread's stack nor a block's memory.
  [[nodiscard]] bool isGlobalMemory(const Object &object) const;
  /// Whether a call that was not inlined may name `object` as a global.
  [[nodiscard]] bool callsMayReach(const Object &object) const;

  /// The pairs of captures that Assume::Disjoint takes to be apart.
  [[nodiscard]] std::vector<std::pair<const Object *, const Object *>> assumedDisjoint() const;
  [[nodiscard]] const Object *objectOf(const Capture &capture) const;

private:
  Object &objectAt(llvm::Value *root);
  void add(llvm::Instruction &at, llvm::Value *pointer, Access access);
  void addCall(llvm::CallBase &call);
  void addInstruction(llvm::Instruction &instruction);
  void findScope(Object &object) const;

  const Nest &nest;
  Polynomials &polynomials;
  bool safePointers;
  std::vector<const Access *> writers; ///< One for each loop and conflict key.
  llvm::DenseMap<const llvm::Value *, Object *> byRoot;
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<unsigned, 1>> byInstruction;
};

/// Whether `instruction` calls code of the user's that was not inlined.
bool mayNameGlobals(const llvm::Instruction &instruction);

/// An answer to IsUnchanged that needs no Nest.
bool isPlainlyUnchanged(const Region &region, llvm::LoadInst &load, const llvm::Loop &loop);

} // namespace gangway
