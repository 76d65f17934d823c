/* What compiled directives call in the runtime library: constructs, data and launches. The other
 * headers of abi/ each have one subject:
 *   gangway_dependence.h  the tests by which a construct chooses between its variants
 *   gangway_waits.h       the waits that constructs leave until the host could tell
 *   gangway_checks.h      -Mbounds, -gpu=check and -gpu=autocompare
 *   gangway_cuda.h        CUDA Fortran, and the managed and pinned heaps
 *   gangway_simt.h        the operations of device code
 *   gangway_emulator.h    those operations, and checked accesses, on the emulator
 *   gangway_image.h       what the device link writes into a program
 *
 * A function reports its own failure, with the source line, and ends the program. */
#ifndef GANGWAY_ABI_H
#define GANGWAY_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of all of abi/, of the constants that users' headers and modules give, and of the
 * format of objects and module files. It rises in a release that changes or removes any of those.
 * Objects, module files and programs of any other version are refused. */
enum { GW_ABI_VERSION = 8 };

enum gw_target {
  GW_TARGET_HOST = 1,
  GW_TARGET_MULTICORE = 2,
  GW_TARGET_GPU = 4,
  GW_TARGET_EMU = 8,
};

/* The values of acc_async_sync, acc_async_default and acc_async_noval, which are the vendor's. */
enum { GW_ASYNC_SYNC = -1, GW_ASYNC_DEFAULT = -3, GW_ASYNC_NOVAL = -4 };

struct gw_site {
  const char *file;
  const char *function;
  int64_t line;
};

/* What flags make the default of a run. An object calls this as it is loaded. */
enum gw_preset {
  GW_PRESET_SYNCHRONOUS = 1,
  GW_PRESET_TIME = 2,
  GW_PRESET_ZERO = 4,
  GW_PRESET_NO_REPLAY = 8,
  GW_PRESET_OFFLOAD = 16, /* -mp=gpu */
};
void gw_add_presets(int32_t presets);

/* ---- Constructs ---- */

/* Numbered as acc_construct_t is. */
enum gw_directive {
  GW_PARALLEL = 0,
  GW_KERNELS = 1,
  GW_DATA = 3,
  GW_ENTER_DATA = 4,
  GW_EXIT_DATA = 5,
  GW_HOST_DATA = 6,
  GW_UPDATE = 12,
  GW_WAIT = 14,
  GW_LIBRARY_CALL = 15,
  GW_SERIAL = 16,
};

/* One execution of a directive, in the caller's frame. Every directive is gw_begin, its work,
 * then gw_end. A data or host_data region is two such executions around its body that share this
 * record: the second starts with gw_resume, and so acts on the device that the first chose. */
struct gw_construct {
  const struct gw_site *site;
  int64_t async;  /* a queue number or GW_ASYNC_* */
  int32_t local;  /* a false `if` or a true `self`: act as the serial host, and move no data */
  int32_t target; /* set by gw_begin: the gw_target that executes the construct */
  void *state[4]; /* the runtime's own */
  int64_t kind;   /* a gw_directive */
  /* Set by gw_begin, for the choice of schedules and their shapes. It is 1 on the CPU. */
  int64_t multiprocessors;
};

struct gw_data;

void gw_begin(struct gw_construct *construct);
void gw_resume(struct gw_construct *construct);
/* Waits for the work of a synchronous construct, delivers its results and frees its scratch. */
void gw_end(struct gw_construct *construct);
/* Ends the program with `text`, when the construct could not give the right answer. */
void gw_refuse(struct gw_construct *construct, const char *text);

/* Orders the construct after `count` queues, or after all when `count` is 0. `device` is the
 * devnum modifier, or -1. */
void gw_wait(struct gw_construct *construct, int64_t device, const int64_t *queues, int64_t count);

/* The init, shutdown and set directives. They stand alone, with no gw_begin. `type` is a
 * gw_target, or 0 for the current type; `number` counts only when `has_number` is set. */
void gw_init(const struct gw_site *site, int32_t type, int32_t has_number, int64_t number);
void gw_shutdown(const struct gw_site *site, int32_t type, int32_t has_number, int64_t number);
void gw_set_device(const struct gw_site *site, int32_t type, int32_t has_number, int64_t number);
void gw_set_default_async(const struct gw_site *site, int64_t queue);

/* What becomes of the `if` clause of an OpenMP directive that has `device(number)`. */
int64_t gw_omp_uses_device(const struct gw_site *site, int64_t condition, int64_t number);

/* ---- Data ---- */

enum { GW_MAX_RANK = 15 };

struct gw_dimension {
  int64_t lower;
  int64_t extent; /* -1 in the last dimension of an assumed-size array */
  int64_t stride; /* in bytes */
};

/* The descriptor by which Flang passes arrays: its CFI_cdesc_t. */
struct gw_descriptor {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra; /* bit 0: an addendum follows the dimensions; bits 1 to 3: the allocator */
  struct gw_dimension dimensions[GW_MAX_RANK]; /* only the first `rank` exist */
};

enum gw_action {
  GW_COPY = 0,
  GW_COPYIN = 1,
  GW_COPYOUT = 2,
  GW_CREATE = 3,
  GW_PRESENT = 4,
  GW_NO_CREATE = 5,
  GW_DELETE = 6,
  GW_ATTACH = 7,
  GW_DETACH = 8,
  GW_UPDATE_SELF = 9,
  GW_UPDATE_DEVICE = 10,
  GW_USE_DEVICE = 11,
  GW_DEVICEPTR = 12, /* `base` is a device address already */
  /* A pointer of unknown extent. It takes the mapping that holds `base`, or one whose clause had
   * the same `base`. A null or device address stays as it is. Anything else is an error that
   * names the clause to add, unless GW_IF_PRESENT is set. */
  GW_LOOKUP = 13,
};

enum gw_data_flag {
  /* In no clause. It is handled after the explicit records. If any of it is present, that mapping
   * serves; absent implicit records of one call that overlap become one mapping. */
  GW_IMPLICIT = 1 << 0,
  /* The range may be wider than what is touched, and than the allocation. Only readable pages are
   * copied in, and only bytes that the device changed are copied out. */
  GW_UPPER_BOUND = 1 << 1,
  GW_ZERO = 1 << 2,
  GW_ALWAYS_IN = 1 << 3,
  GW_ALWAYS_OUT = 1 << 4,
  GW_FINALIZE = 1 << 5,
  GW_IF_PRESENT = 1 << 6,
  GW_FORTRAN = 1 << 7, /* messages write sections as Fortran does */
  /* With GW_IMPLICIT: its first and last bytes are touched, so a mapping must reach to both. */
  GW_TOUCHED = 1 << 8,
  /* With GW_IMPLICIT: `base` is a member of a structure, and the data beside it is not its own. */
  GW_MEMBER = 1 << 9,
  /* The first range is no subscript, but a contiguous window from `base`. The record names those
   * bytes of the other ranges' section that lie in it. */
  GW_WINDOW = 1 << 10,
  GW_OPENMP = 1 << 11, /* of an OpenMP directive, which knows only one reference count */
  /* The ranges may cut across elements, which lie side by side from `base`, as `layout` gives them.
   */
  GW_CUTS_ELEMENTS = 1 << 12,
  GW_DEEP = 1 << 13,    /* the action is also for all data that members with extents lead to */
  GW_FOLLOWS = 1 << 14, /* some members of `layout` have a `use` */
  /* With GW_IMPLICIT: kernels also read, or write, through pointers that they load. If one of those
   * leads to this data, it is copied in, or out, whatever the action. */
  GW_READ_UNSEEN = 1 << 15,
  GW_WRITTEN_UNSEEN = 1 << 16,
  GW_ESCAPES = 1 << 17, /* kernels may store an address that they have from this record */
};

enum gw_member_kind {
  /* Or a Fortran descriptor, which starts with one. With a `use`, it is to a C++ base class of
   * `element_bytes`, and is followed if it leads into a larger object. */
  GW_POINTER = 0,
  /* A pointer that is taken for the end of the data that the member before it leads to, where it
   * could be that or the start of other data. */
  GW_END_POINTER = 1,
  GW_OVERLAID = 2, /* a pointer in a union */
  GW_COUNT = 3,    /* the address of a std::shared_ptr's count, which no kernel follows */
  GW_STRUCTURE = 4,
  /* These have extents. */
  GW_ALLOCATABLE = 5, /* a descriptor */
  GW_VECTOR = 6,      /* the start of the elements, their end, and the end of their room */
  GW_SPAN = 7,        /* a pointer and, unless the member ends there, the number of elements */
};

/* What a compute construct does with the data that a member leads to, which then goes with it. */
enum gw_member_use {
  GW_READ = 1,
  GW_WRITTEN = 2,
  /* It may do anything. The data is left to the program if that has put the object on the device.
   */
  GW_WRITTEN_IF_NEW = 4,
};

struct gw_layout;

/* A part of a type that holds addresses of data. */
struct gw_member {
  const char *name;
  int32_t kind; /* a gw_member_kind */
  int32_t use;  /* gw_member_use bits */
  int64_t offset;
  int64_t bytes;
  int64_t count;         /* so many lie in a row */
  int64_t element_bytes; /* of the data of a vector or a span */
  /* Of a span that has no word for it. 0 is for one object, which may be of a derived class. */
  int64_t length;
  /* That of a structure, or of the elements of a member with an extent. Null if they hold none. */
  const struct gw_layout *layout;
};

struct gw_layout {
  int64_t bytes;
  int64_t count;
  const struct gw_member *members; /* in the order of their offsets */
};

/* That of the type that a polymorphic `object` has, where `declared` is that of its declared type.
 * Any of the three may be null. The further allocatable components are GW_WRITTEN_IF_NEW. */
const struct gw_layout *gw_dynamic_layout(const struct gw_descriptor *object,
                                          const struct gw_layout *declared);

/* One subscript of a section. It selects `count` items, `stride` bytes apart (of either sign),
 * the first of them `offset` bytes from the start. When `indirect` is set each item is a pointer,
 * from whose target the next range starts, as in `p[0:n][0:m]`. */
struct gw_range {
  int64_t offset;
  int64_t count;
  int64_t stride;
  int64_t indirect;
};

struct gw_data {
  const char *name; /* as the user spelt it */
  int32_t action;   /* a gw_action */
  int32_t flags;    /* gw_data_flag bits */
  void *base;       /* null for an absent or unallocated variable, which is skipped */
  int64_t element_bytes;
  int64_t rank;
  const struct gw_range *ranges; /* outermost first */
  /* The pointer or Fortran descriptor that `base` was read from, or null. If it is present it is
   * attached, after every record of the call is mapped: its `slot_bytes` are copied to the device
   * with the first eight translated. */
  void *slot;
  int64_t slot_bytes;
  /* Set by gw_map: what `base` becomes on the device, though only the section exists there. An
   * empty section is looked up, and keeps `base` if nothing is found. */
  void *device;
  void *state;                    /* the runtime's own, from gw_map to gw_unmap */
  const struct gw_layout *layout; /* of the elements, or null if they hold no addresses */
};

/* The two ends of a structured region. gw_unmap gets the very records that gw_map got. */
void gw_map(struct gw_construct *construct, struct gw_data *data, int64_t count);
void gw_unmap(struct gw_construct *construct, struct gw_data *data, int64_t count);
void gw_enter_data(struct gw_construct *construct, struct gw_data *data, int64_t count);
void gw_exit_data(struct gw_construct *construct, struct gw_data *data, int64_t count);
void gw_update(struct gw_construct *construct, struct gw_data *data, int64_t count);

/* Goes before and after the launches of a construct whose kernels may store addresses in data. */
void gw_stores_pointers(struct gw_construct *construct, const struct gw_data *data, int64_t count);

/* If `part` is about to put on the device a piece of a global that device code names, fills in
 * `whole`, which starts with a null base, to put all of that global there. Call it before gw_map.
 */
void gw_find_whole_global(struct gw_construct *construct, const struct gw_data *part,
                          struct gw_data *whole);

/* Gives the pointer or descriptor at `slot` its new value, on the host and in any device copy.
 * `words` has a bit for each 8-byte word that kernels stored, as results for `value`. The first
 * word is a host address, unless `may_be_device` is set. Call it before gw_unmap. */
void gw_store_pointer(struct gw_construct *construct, void *slot, int64_t bytes, const void *value,
                      uint64_t words, int32_t may_be_device);

/* A local variable is about to end. What `enter data` left of it on a device would otherwise be
 * taken for the copy of the next variable at its address. */
void gw_forget(void *variable, int64_t bytes);
/* The same for memory that is about to be given to `free`. Accepts null. */
void gw_forget_allocation(void *address);
/* These two go around a call of Flang's runtime that deallocates `object`, if it `is_freed`, or
 * else its components. Such pairs may nest. */
void gw_watch_deallocations(const struct gw_descriptor *object, int32_t is_freed);
void gw_forget_deallocations(void);

/* The device addresses [*begin, *end) of the mapping or allocation that a mapped record lies in.
 * Where that is unknown, as for a bare pointer on the CPU, they span all memory. */
void gw_extent(struct gw_construct *construct, const struct gw_data *data, uint64_t *begin,
               uint64_t *end);

/* Whether a compute construct could map these records, which it has mapped, again and again with
 * no copy: something else holds each on the device, with no gaps. */
int32_t gw_stays_mapped(struct gw_construct *construct, const struct gw_data *data, int64_t count);

/* ---- Scalars and temporaries of a compute construct ---- */

/* The device copy of a scalar, or null if it has none. Always null on the CPU targets. */
void *gw_scalar_address(struct gw_construct *construct, const void *host, int64_t bytes);
/* Reads a scalar from its device copy, in queue order, if it has one; else from the host. */
void gw_scalar_value(struct gw_construct *construct, const void *host, int64_t bytes, void *value);
/* The same, but `address` may also be a device's, or null plus an offset, which holds zeros. */
void gw_member_value(struct gw_construct *construct, const void *address, int64_t bytes,
                     void *value);
/* The same for a pointer. One that leads to the copy of present data gives the host's address. */
void *gw_member_pointer(struct gw_construct *construct, const void *address);
/* The same for the descriptor of an allocatable component. It is as the host has it, unless a
 * kernel has changed it. Returns 1 if the address in `value` has a meaning only to kernels. */
int32_t gw_member_descriptor(struct gw_construct *construct, const void *address, int64_t bytes,
                             void *value);
/* The bytes between two pointers. If one leads to present data and the other to its device copy,
 * they are measured in that copy. */
int64_t gw_distance(struct gw_construct *construct, const void *from, const void *to);
/* Where a kernel is to store a scalar of at most 16 bytes: its device copy if it has one, else
 * memory that gw_end copies to `host`, having waited for the queue even under `async`. */
void *gw_scalar_result(struct gw_construct *construct, void *host, int64_t bytes);
/* Device memory for the construct's kernels alone. It starts as a copy of `initial`, taken now,
 * unless that is null. */
void *gw_scratch(struct gw_construct *construct, const void *initial, int64_t bytes);
/* The same for whole elements. Copies of what they own follow them, and their other pointers to
 * present data lead to its copy. The memory ends with the offsets of the pointers that lead into
 * it, each in eight bytes. gw_packed_bytes gives its size, and stores the number of those. */
void *gw_scratch_objects(struct gw_construct *construct, const void *initial, int64_t bytes,
                         const struct gw_layout *layout);
int64_t gw_packed_bytes(const void *initial, int64_t bytes, const struct gw_layout *layout,
                        int64_t *slots);
/* Reads from that memory, once the kernels launched so far have ended. */
void gw_scratch_value(struct gw_construct *construct, const void *scratch, int64_t bytes,
                      void *value);

/* ---- Kernels ---- */

enum { GW_TICKETS = 32768 };

/* The parameters of a kernel are one buffer, laid out as a C structure. Those of a compute
 * construct begin with this header, which gw_launch fills in. */
struct gw_launch_header {
  void *partials;   /* gw_shape::partial_bytes for each gang, or the request's cleared_bytes */
  uint32_t *ticket; /* GW_TICKETS of them, zero at the start; the kernel leaves them zero */
  void *privates;   /* for each gang, private_gang_bytes + private_thread_bytes * its threads */
  /* As it starts on a GPU, the kernel stores `self` at `running`, which is in the host's memory.
   * That is all that can be read after a fault, and it tells which kernel to blame. */
  const void **running;
  const void *self;
};

/* The device code and the targets of one executable or shared library. The device link defines
 * it, hidden, under a name that tells anyone who links without it what to do. */
struct gw_image;
#define GW_IMAGE_SYMBOL "gangway_image__link_this_object_with_gwcc_or_gwfortran"

struct gw_kernel {
  const struct gw_site *site;
  const struct gw_image *image;
  uint64_t id; /* finds the kernel in the image */
  int64_t parameter_bytes;
  /* The CPU code, null for CUDA Fortran. It is called once for each gang, from any thread. Indices
   * and counts have three axes. */
  void (*run)(const void *parameters, const int64_t *gang, const int64_t *gangs);
  void *state; /* the runtime's own; starts null */
};

/* What a kernel asks of one axis of the grid. Kernels stride over their loops, so the runtime may
 * give fewer gangs than there is work for, unless `gangs` is set. The CPU targets have one thread
 * in each gang. */
struct gw_axis {
  int64_t work;    /* threads that could be kept busy: at least 0, or -1 if the host cannot know */
  int64_t gangs;   /* exactly this many if positive; else chosen from `work` */
  int64_t threads; /* in each gang: exactly this many if positive; else chosen from `work` */
};

struct gw_shape {
  struct gw_axis axes[3];
  int64_t block_threads; /* the size of block to aim for when choosing `threads` */
  int64_t partial_bytes;
  int64_t private_gang_bytes;
  int64_t private_thread_bytes;
};

/* How a kernel whose gangs may run in any order is to number them. */
struct gw_order {
  /* Unless `height` is 0, a grid of X by Y by Z goes in slabs. It is launched as `width` times
   * `height`, by Z, by the number of slabs, where `width` is X and the slabs make up Y. */
  uint32_t reciprocal; /* 2^31 / width, rounded up, which divides exactly in this grid */
  uint16_t width;
  uint8_t height;
  uint8_t backward; /* 1 if each axis is numbered from the last, and otherwise 0 */
};

/* A request grows at its end. The runtime takes the fields beyond `size` as zero, and zero in a new
 * field means what the launch did without it. */
struct gw_launch_request {
  int64_t size; /* in bytes, with this field */
  struct gw_kernel *kernel;
  void *parameters;
  /* The remaining fields are for the kernels of compute constructs. */
  struct gw_shape shape;
  /* If positive, a gang must take this many shares of the work to repay the cost of its start and
   * end. The grid is then at most a whole number of the waves that the card can hold. On the CPU, a
   * core may then get several gangs, and otherwise gets one. */
  int64_t rounds;
  /* If positive, `order` may have slabs. Gangs that follow each other on axis 2 then share data,
   * and each thread touches this many bytes in a line along that axis. */
  int64_t depth_bytes;
  /* Null, or one of the parameters, which is then filled in. The CPU targets leave it as it is. */
  struct gw_order *order;
  /* The launch as a whole gets this many bytes as gw_launch_header::partials. They are set to zero
   * in queue order, before the kernel starts. A kernel that asks for them has no partial_bytes. */
  int64_t cleared_bytes;
  /* Null, or one of the parameters, for a kernel whose threads take one iteration each. It gets a
   * thread for all of its work, in several launches if a grid cannot have that many gangs. Axis i
   * of each starts at gang GW_GRID_PIECE(i) times bits 21 * i to 21 * i + 20 of this parameter. */
  uint64_t *origin;
};
#define GW_GRID_PIECE(axis) ((axis) == 0 ? INT32_MAX : UINT16_MAX)
#define GW_ORIGIN_BITS 21

/* Launches a kernel of `construct`, always with at least one gang. The thread counts that the
 * runtime chooses are powers of two, and make a block of whole warps.
 *
 * A kernel of CUDA Fortran has a null `construct`. Its grid and stream are those of the calling
 * thread's last gw_cuda_configure, and a bad grid sets that thread's last error. */
void gw_launch(struct gw_construct *construct, const struct gw_launch_request *request);

/* The host's body of a routine that only devices can run. It ends the program. */
void gw_called_on_host(const struct gw_site *routine);

#ifdef __cplusplus
}
#endif

#endif
