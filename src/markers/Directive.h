// The contract between the front ends and the middle end. It includes no LLVM IR, so that a
// front end can build directives before any exists.
//
// A front end emits unoptimised host IR, with line tables and the user's names on its stack
// variables, in which each directive is a marker:
//
//     call ptr @__gangway_marker(ptr @text, operand...)
//
// `@text` is a constant C string made by encode(). Each operand is an `i64` or a `ptr`, evaluated
// where the directive stands. The callee may be variadic, or have any suffix on its name.
//
// A directive with a body is followed by that body, as plain serial code, and an End marker with
// the same `id`. Control enters only at the first marker. It leaves a compute construct or a loop
// only by its one End, an exception or a call that never returns. A Data or HostData region has
// an End on every way out.
#pragma once

#include "markers/TypeLayout.h"
#include "support/Diagnostics.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gangway {

inline constexpr std::string_view markerPrefix = "__gangway_marker";

enum class Language : std::uint8_t { C, Fortran };

/// A position among a marker's operands, counted from the one after the text.
struct Operand {
  int index = -1;
  explicit operator bool() const { return index >= 0; }
};

/// A variable that is declared outside the directive's body.
struct Variable {
  enum class Kind : std::uint8_t {
    Scalar,     ///< A number, complex number, logical or enumeration.
    Aggregate,  ///< An array, structure or string held at `address`. `*this` is one.
    Pointer,    ///< `address` holds the address of the data.
    Descriptor, ///< `address` holds a Fortran descriptor, laid out as CFI_cdesc_t.
  };
  std::string name; ///< As the user spelt it.
  Kind kind = Kind::Scalar;
  /// The variable's own storage; for a C++ reference, what it refers to. The body must reach it
  /// through this very value, or compute it again by the same constant offsets and loads.
  Operand address;
  /// The size of that storage: a constant unless it is an Aggregate, and none if it is unknown.
  Operand bytes;
  ElementType element;
  LayoutRef layout;  ///< Of those elements, in a compute construct.
  unsigned rank = 0; ///< Of a Descriptor.
  /// The declared extents of an Aggregate array, or of the array that a Pointer's declaration
  /// shows, in source order; an unknown one is none. For reports.
  std::vector<Operand> extents;
  std::vector<Operand> lowerBounds; ///< Likewise; empty in C.
  /// No other variable reaches the data: a declared object, a `restrict` pointer, or a Fortran
  /// variable that is neither a pointer nor equivalenced. Not a C++ reference, nor `*this`.
  bool noAlias = false;
  /// No pointer to the variable outlives a call: a Fortran variable that is not a target.
  bool neverCaptured = false;
  bool optional = false;    ///< `address` is null when the argument is absent.
  bool onDevice = false;    ///< CUDA Fortran device or managed data: its address needs no mapping.
  bool closure = false;     ///< A C++ lambda.
  bool isThis = false;      ///< The object of a C++ member function.
  bool isComponent = false; ///< A Fortran component, which the front end has made a variable.
  bool isTarget = false;    ///< It has Fortran's TARGET attribute.
  bool isPolymorphic = false; ///< A Descriptor whose type may extend that of `layout`.

  /// Whether the data lies at an address that the variable holds.
  [[nodiscard]] bool isHandle() const { return kind == Kind::Pointer || kind == Kind::Descriptor; }
};

/// One subscript of a section; see gw_range, which it fills.
struct Range {
  Operand offset, count, stride;
  bool indirect = false;
};

enum class ReductionOperator : std::uint8_t {
  Add, ///< Also for `-`.
  Multiply,
  Max,
  Min,
  BitAnd,
  BitOr,
  BitXor,
  And,
  Or,
  Eqv,
  Neqv,
};

/// One item of a clause that names variables.
struct Clause {
  enum class Kind : std::uint8_t {
    Copy,
    CopyIn,
    CopyOut,
    Create, ///< Also for `device_resident`.
    Present,
    NoCreate,
    Delete,
    Attach,
    Detach,
    UpdateSelf,
    UpdateDevice,
    UseDevice,
    DevicePtr,
    Private,
    FirstPrivate,
    Reduction,
    /// A loop variable that is private to each thread with no clause: on a Loop, those of its own
    /// loops; on a Fortran compute construct, that of every other DO inside.
    Index,
  };
  Kind kind = Kind::Copy;
  std::string text; ///< The item as written, such as `a[0:n]`. Only messages use it.
  /// The entry of Directive::variables that the item starts from. Standalone directives need none.
  std::optional<unsigned> variable;
  bool member = false;    ///< The item is a member of that variable, not the variable or a section.
  bool hasBounds = false; ///< A subscript gives a bound, so it may be only a part of the array.
  bool isCommonBlock = false; ///< The front end added it, for a block that callees share.

  /// The memory named: elements of `elementBytes`, selected by `ranges` (outermost first) from
  /// `base`. For a pointer, an allocatable or an assumed-shape array, `base` is the address that
  /// it holds, and null if it is absent or unallocated. A C pointer with no subscript names the
  /// pointer itself, except in DevicePtr, UseDevice, Attach and Detach, where `base` is its value.
  Operand base, elementBytes;
  std::vector<Range> ranges;
  /// The lasting pointer or descriptor that `base` was read from, if there is one, and its size.
  Operand slot, slotBytes;
  LayoutRef layout; ///< Of the elements.
  /// If their type may differ, the address of what gives it: a descriptor, or a C++ object itself.
  Operand polymorphic;

  /// With `alwaysIn`, a Private copy on a Loop starts with the original's value.
  bool zero = false, alwaysIn = false, alwaysOut = false;
  bool finalize = false; ///< As the directive's, for this item alone.
  ReductionOperator reduction = ReductionOperator::Add;
  /// For a Reduction: the type of each element, or of each scalar of a structure with its offset.
  struct Field {
    std::uint64_t offset = 0;
    ElementType type;
  };
  std::vector<Field> fields;

  /// Whether absent data gets memory on the device: `copy`, `copyin`, `copyout`, `create`.
  [[nodiscard]] bool allocates() const { return copies() || kind == Kind::Create; }
  [[nodiscard]] bool copies() const {
    return kind == Kind::Copy || kind == Kind::CopyIn || kind == Kind::CopyOut;
  }
  [[nodiscard]] bool guaranteesPresence() const { return allocates() || kind == Kind::Present; }
  /// Whether the body uses the device's copy of the data, if there is one.
  [[nodiscard]] bool maps() const { return guaranteesPresence() || kind == Kind::NoCreate; }
  /// Whether gangs or threads get copies of their own, so that the runtime has nothing to do.
  [[nodiscard]] bool privatises() const {
    return kind == Kind::Private || kind == Kind::FirstPrivate || kind == Kind::Reduction ||
           kind == Kind::Index;
  }
};

/// What an OpenMP directive that has become a Loop means for teams and threads. It matters only
/// where the program can tell them apart; see region/Teams.h.
struct TeamRole {
  /// Sizes of chunks, beside the positive ones.
  static constexpr std::int64_t anyChunk = 0, oneChunkEach = -1, unknownChunk = -2;

  bool distributes = false; ///< Teams share out its iterations.
  bool forks = false;       ///< It starts threads.
  bool sharesWork = false;  ///< Threads share out its iterations.
  /// It has no loop, so the front end has put one of a single iteration around its body.
  bool isBlock = false;
  bool isAlone = false; ///< The first thread of those runs all of it, in order.
  bool waits = false;   ///< A barrier follows it.
  bool flushes = false;
  /// A call of `threadRequestName` comes before it, with the number that it asks for or 0.
  bool asksForThreads = false;
  bool isConditional = false; ///< The construct's `if` is also that of its threads.
  std::int64_t teamChunk = anyChunk, threadChunk = anyChunk;
  std::string lock{}; ///< The symbol of the one that it holds.
};
inline constexpr std::string_view threadRequestName = "gw_omp_ask_for_threads_";

/// The clauses of a Loop that say how it runs.
struct LoopClauses {
  enum class Order : std::uint8_t { Default, Independent, Auto, Seq };
  Order order = Order::Default;
  bool gang = false, worker = false, vector = false;
  unsigned gangDimension = 1;
  /// How many nested loops the directive covers, from `collapse` or `tile`.
  unsigned depth = 1;
  /// Tile sizes, innermost loop first; 0 is `*`.
  std::vector<std::uint64_t> tile;
  TeamRole role{};
};

struct Directive {
  enum class Kind : std::uint8_t {
    Parallel,
    Serial,
    Kernels,
    /// Its body is the loop, initialisation included, and holds no other loop after it. A combined
    /// construct is a compute directive around a Loop; the Loop takes `private` and `reduction`.
    /// The loop stays as written. It must test at the top a variable that it steps at the bottom.
    Loop,
    Data,
    HostData,
    End,
    EnterData,
    ExitData,
    Update,
    Wait,
    Init,
    Shutdown,
    Set,
    /// Has one operand, an address, and returns it. The loads and the store made through the
    /// results of the Atomic markers that share an `id` are together one atomic operation.
    Atomic,
    /// Has one operand, an address, and returns it. It gives a variable a value of its own where
    /// constant folding would hide which is meant, as in a common block.
    Alias,
  };
  enum class Default : std::uint8_t { Implicit, None, Present };
  enum class DeviceType : std::uint8_t { Current, Host, Multicore, Nvidia };

  Kind kind = Kind::End;
  unsigned id = 0; ///< Unique in its function.
  Language language = Language::C;
  Location location;
  std::string function; ///< The enclosing routine's plain name.

  /// A compute construct lists every outside variable that its body or clauses use, constants
  /// apart. Other directives list those that their clauses name.
  std::vector<Variable> variables;
  std::vector<Clause> clauses;
  std::vector<TypeLayout> layouts;
  bool copiesDeeply = false; ///< -gpu=deepcopy.
  Default defaultData = Default::Implicit;
  /// It stands for an OpenMP directive. That has its own rules for scalars in no clause, and any
  /// of its kinds may have a `deviceNumber`. On a compute construct, `numGangs` is `num_teams`,
  /// `vectorLength` is `thread_limit`, `numWorkers` is `num_threads` and `self` is `if(parallel:)`.
  bool isOpenMp = false;
  bool mapsScalars = false; ///< OpenMP's `defaultmap(tofrom: scalar)`.
  /// The variables of its loops have their last values afterwards, as under OpenMP's `simd`.
  bool keepsIndices = false;

  Operand condition; ///< `if`: non-zero for true.
  Operand self;      ///< Likewise; a bare `self` is 1.
  Operand async;     ///< A bare `async` is GW_ASYNC_NOVAL.
  bool waits = false;
  std::vector<Operand> waitQueues; ///< Empty for all queues.
  Operand waitDevice;
  bool finalize = false, ifPresent = false;

  /// Also hold the arguments of `gang`, `worker` and `vector` on a Loop.
  std::vector<Operand> numGangs;
  Operand numWorkers, vectorLength;
  Operand gangChunk; ///< The size in `gang(static:)` on a Loop; `*` is 0.
  LoopClauses loop;
  bool combined = false; ///< Set on both halves of a combined construct.

  DeviceType deviceType = DeviceType::Current; ///< For Init, Shutdown and Set.
  Operand deviceNumber, defaultAsync;

  [[nodiscard]] bool isCompute() const { return isCompute(kind); }
  [[nodiscard]] bool hasBody() const {
    return isCompute() || kind == Kind::Loop || kind == Kind::Data || kind == Kind::HostData;
  }
  static bool isCompute(Kind kind) {
    return kind == Kind::Parallel || kind == Kind::Serial || kind == Kind::Kernels;
  }
  static bool selectsDevice(Kind kind) {
    return kind == Kind::Init || kind == Kind::Shutdown || kind == Kind::Set;
  }
};

/// The text is JSON with named fields, of which those that have their default are left out.
std::string encode(const Directive &directive);
std::optional<Directive> decode(std::string_view text);
/// The same fields for a person to read, in lines that each end with a newline. `#3` is operand 3.
std::string describe(const Directive &directive);

} // namespace gangway
