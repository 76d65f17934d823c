// The cudaMemcpy and cudaMemset families.
#include "runtime/api/CudaState.h"

#include <utility>
#include <vector>

using namespace gangway::runtime;
using namespace gangway::runtime::cuda;

namespace {

/// Of `direction, stream`, both optional, a lone argument of the stream's kind is the stream.
Stream streamAmong(const gw_descriptor *direction, const gw_descriptor *stream) {
  return streamIn(!stream && direction && direction->element_bytes == 8 ? direction : stream);
}

/// A count is of elements, and of bytes where both sides are C pointers.
std::size_t bytesIn(const gw_descriptor *count, const gw_descriptor &to,
                    const gw_descriptor &from) {
  return integerIn(count) * std::max(to.element_bytes, from.element_bytes);
}

/// An argument only says where to start, so a section's gaps would be taken for its elements.
void refuseGaps(const gw_descriptor &data, std::size_t bytes) {
  const gw_dimension &first = data.dimensions[0];
  if (!isContiguous(data) &&
      std::cmp_greater(bytes, data.element_bytes *
                                  (first.stride == data.element_bytes ? first.extent : 1)))
    fatal(nullptr, "cudaMemcpy or cudaMemset was given a section that is not contiguous; use an "
                   "assignment, or cudaMemcpy2D");
}

/// Runs `send`, which queues a copy. A call that `waits` also follows the work of the other devices
/// whose memory it uses. Pageable memory is copied by the time that any call returns, as in CUDA.
std::int32_t transfer(const void *to, const void *from, Stream stream, bool waits,
                      const std::function<Status(Device &)> &send) {
  return onDevice([&](Device &device) {
    bool hasPeer = false;
    Status status = waits ? awaitOwners(to, from, hasPeer) : Status::Success;
    if (!failed(status))
      status = send(device);
    return !failed(status) && (waits || kindOf(to) == Memory::Host) ? device.wait(stream) : status;
  });
}

/// The offsets are counts too.
std::int32_t copyElements(const gw_descriptor &to, const gw_descriptor &from,
                          const gw_descriptor *count, Stream stream, bool waits,
                          const gw_descriptor *toOffset = nullptr,
                          const gw_descriptor *fromOffset = nullptr) {
  if (integerIn(count) < 0 || !to.base || !from.base)
    return answer(Status::InvalidValue);
  const std::size_t bytes = bytesIn(count, to, from);
  refuseGaps(to, bytes);
  refuseGaps(from, bytes);
  return transfer(to.base, from.base, stream, waits, [&](Device &) {
    return copy(to.base + bytesIn(toOffset, to, from), from.base + bytesIn(fromOffset, to, from),
                bytes, stream, nullptr, "cudaMemcpy");
  });
}

std::int32_t copyRows(const gw_descriptor &to, const gw_descriptor *toPitch,
                      const gw_descriptor &from, const gw_descriptor *fromPitch,
                      const gw_descriptor *width, const gw_descriptor *height, Stream stream,
                      bool waits) {
  return transfer(to.base, from.base, stream, waits, [&](Device &device) {
    const Rows rows{bytesIn(width, to, from), static_cast<std::size_t>(integerIn(height)),
                    bytesIn(toPitch, to, from), bytesIn(fromPitch, to, from)};
    if (integerIn(height) < 0 || rows.width > std::min(rows.toPitch, rows.fromPitch))
      return Status::InvalidValue;
    return device.copyRows(to.base, from.base, rows, stream);
  });
}

/// type(cudaMemcpy3DParms). Its widths, pitches and x positions are in bytes.
struct BoxCopy {
  struct Side {
    void *array;
    std::size_t x, y, z;
    char *memory;
    std::size_t pitch, width, height;

    [[nodiscard]] char *plane(std::size_t index) const {
      return memory + x + (pitch * (y + (height * (z + index))));
    }
  };
  Side from, to;
  std::size_t width, height, depth;
};

std::int32_t copyBox(const BoxCopy &box, Stream stream, bool waits) {
  return transfer(box.to.memory, box.from.memory, stream, waits, [&](Device &device) {
    if (!box.to.memory || !box.from.memory || box.width > std::min(box.to.pitch, box.from.pitch))
      return Status::InvalidValue;
    Status status = Status::Success;
    for (std::size_t z = 0; z < box.depth && !failed(status); ++z)
      status = device.copyRows(box.to.plane(z), box.from.plane(z),
                               {box.width, box.height, box.to.pitch, box.from.pitch}, stream);
    return status;
  });
}

/// `value` has the elements' type, or is zero. For a C pointer, its lowest byte counts.
std::vector<char> patternOf(const gw_descriptor &to, const gw_descriptor &value) {
  std::vector<char> pattern(value.base, value.base + value.element_bytes);
  if (to.element_bytes != 1 && to.type != value.type &&
      std::ranges::count(pattern, 0) != value.element_bytes)
    fatal(nullptr,
          "the value given to cudaMemset differs in type or kind from the array; convert it");
  pattern.resize(to.element_bytes);
  return pattern;
}

std::int32_t fillRows(const gw_descriptor &to, std::int64_t pitch, const gw_descriptor &value,
                      std::int64_t width, std::int64_t height, Stream stream) {
  if (width < 0 || height < 0 || width > pitch || !to.base)
    return answer(Status::InvalidValue);
  refuseGaps(to, width * to.element_bytes);
  const std::vector<char> pattern = patternOf(to, value);
  return onDevice([&](Device &device) {
    Status status = Status::Success;
    for (std::int64_t row = 0; row < height && !failed(status); ++row)
      status = device.fill(to.base + (row * pitch * to.element_bytes), pattern.data(),
                           pattern.size(), width, stream);
    return status;
  });
}

} // namespace

extern "C" {

// The memory's kind tells the direction, so that argument is not read.

std::int32_t gw_cuda_memcpy(const gw_descriptor *to, const gw_descriptor *from,
                            const gw_descriptor *count, const gw_descriptor * /*direction*/) {
  return copyElements(*to, *from, count, streamIn(nullptr), true);
}

std::int32_t gw_cuda_memcpy_async(const gw_descriptor *to, const gw_descriptor *from,
                                  const gw_descriptor *count, const gw_descriptor *direction,
                                  const gw_descriptor *stream) {
  return copyElements(*to, *from, count, streamAmong(direction, stream), false);
}

std::int32_t gw_cuda_memcpy_peer(const gw_descriptor *to, std::int32_t /*toDevice*/,
                                 const gw_descriptor *from, std::int32_t /*fromDevice*/,
                                 const gw_descriptor *count) {
  // It follows every stream of the current device too.
  const std::int32_t code = onDevice([](Device &device) { return device.synchronize(); });
  return code ? code : copyElements(*to, *from, count, streamIn(nullptr), true);
}

std::int32_t gw_cuda_memcpy_peer_async(const gw_descriptor *to, std::int32_t /*toDevice*/,
                                       const gw_descriptor *from, std::int32_t /*fromDevice*/,
                                       const gw_descriptor *count, const gw_descriptor *stream) {
  return copyElements(*to, *from, count, streamIn(stream), false);
}

std::int32_t gw_cuda_memcpy_2d(const gw_descriptor *to, const gw_descriptor *toPitch,
                               const gw_descriptor *from, const gw_descriptor *fromPitch,
                               const gw_descriptor *width, const gw_descriptor *height,
                               const gw_descriptor * /*direction*/) {
  return copyRows(*to, toPitch, *from, fromPitch, width, height, streamIn(nullptr), true);
}

std::int32_t gw_cuda_memcpy_2d_async(const gw_descriptor *to, const gw_descriptor *toPitch,
                                     const gw_descriptor *from, const gw_descriptor *fromPitch,
                                     const gw_descriptor *width, const gw_descriptor *height,
                                     const gw_descriptor *direction, const gw_descriptor *stream) {
  return copyRows(*to, toPitch, *from, fromPitch, width, height, streamAmong(direction, stream),
                  false);
}

std::int32_t gw_cuda_memcpy_3d(const BoxCopy *box) {
  return copyBox(*box, streamIn(nullptr), true);
}

std::int32_t gw_cuda_memcpy_3d_async(const BoxCopy *box, const gw_descriptor *stream) {
  return copyBox(*box, streamIn(stream), false);
}

std::int32_t gw_cuda_memcpy_to_symbol(const gw_descriptor *symbol, const gw_descriptor *from,
                                      const gw_descriptor *count, const gw_descriptor *offset,
                                      const gw_descriptor * /*direction*/,
                                      const gw_descriptor *stream) {
  return copyElements(*symbol, *from, count, streamIn(stream), !stream, offset);
}

std::int32_t gw_cuda_memcpy_from_symbol(const gw_descriptor *to, const gw_descriptor *symbol,
                                        const gw_descriptor *count, const gw_descriptor *offset,
                                        const gw_descriptor * /*direction*/,
                                        const gw_descriptor *stream) {
  return copyElements(*to, *symbol, count, streamIn(stream), !stream, nullptr, offset);
}

std::int32_t gw_cuda_memset(const gw_descriptor *to, const gw_descriptor *value,
                            const gw_descriptor *count, const gw_descriptor *stream) {
  return fillRows(*to, integerIn(count), *value, integerIn(count), 1, streamIn(stream));
}

std::int32_t gw_cuda_memset_2d(const gw_descriptor *to, const gw_descriptor *pitch,
                               const gw_descriptor *value, const gw_descriptor *width,
                               const gw_descriptor *height, const gw_descriptor *stream) {
  return fillRows(*to, integerIn(pitch), *value, integerIn(width), integerIn(height),
                  streamIn(stream));
}

} // extern "C"
