// The parts of the C library and of openacc.h that device code may call, beyond real maths.
#include "abi/gangway_simt.h"
#include "include/openacc.h"

#include <bit>
#include <cstddef>
#include <cstdint>

extern "C" {

void *malloc(std::size_t bytes);

int acc_on_device(acc_device_t type) {
  return type == acc_device_nvidia || type == acc_device_not_host;
}

int __pgi_gangidx() {
  return gw_simt_block_index(0) +
         (gw_simt_grid_size(0) *
          (gw_simt_block_index(1) + (gw_simt_grid_size(1) * gw_simt_block_index(2))));
}
int __pgi_workeridx() {
  return gw_simt_thread_index(1) + (gw_simt_block_size(1) * gw_simt_thread_index(2));
}
int __pgi_vectoridx() { return gw_simt_thread_index(0); }

int puts(const char *text) {
  const auto argument = std::bit_cast<std::uint64_t>(text);
  return gw_print(GW_STANDARD_OUTPUT, "%s\n", &argument);
}

int putchar(int letter) {
  const std::uint64_t argument = static_cast<unsigned char>(letter);
  gw_print(GW_STANDARD_OUTPUT, "%c", &argument);
  return static_cast<int>(argument);
}

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }

struct Division {
  int quotient;
  int remainder;
};
Division div(int value, int divisor) { return {value / divisor, value % divisor}; }

double nan(const char * /*payload*/) { return __builtin_nan(""); }
float nanf(const char * /*payload*/) { return __builtin_nanf(""); }

void *memcpy(void *to, const void *from, std::size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

void *memmove(void *to, const void *from, std::size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}

void *memset(void *to, int value, std::size_t bytes) { return __builtin_memset(to, value, bytes); }

void *calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? nullptr : malloc(bytes);
  return memory ? memset(memory, 0, bytes) : nullptr;
}

int memcmp(const void *left, const void *right, std::size_t bytes) {
  const auto *a = static_cast<const unsigned char *>(left);
  const auto *b = static_cast<const unsigned char *>(right);
  for (std::size_t i = 0; i < bytes; ++i)
    if (a[i] != b[i])
      return a[i] - b[i];
  return 0;
}

int bcmp(const void *left, const void *right, std::size_t bytes) {
  return memcmp(left, right, bytes);
}

void *memchr(const void *memory, int value, std::size_t bytes) {
  auto *next = static_cast<unsigned char *>(const_cast<void *>(memory));
  for (; bytes > 0; --bytes, ++next)
    if (*next == static_cast<unsigned char>(value))
      return next;
  return nullptr;
}

std::size_t strlen(const char *text) {
  std::size_t length = 0;
  while (text[length])
    ++length;
  return length;
}

int strncmp(const char *left, const char *right, std::size_t most) {
  for (std::size_t i = 0; i < most && (left[i] || right[i]); ++i)
    if (left[i] != right[i])
      return static_cast<unsigned char>(left[i]) - static_cast<unsigned char>(right[i]);
  return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, ~std::size_t{0}); }

char *strcpy(char *to, const char *from) {
  return static_cast<char *>(memcpy(to, from, strlen(from) + 1));
}

char *strncpy(char *to, const char *from, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes; ++i)
    to[i] = *from ? *from++ : '\0';
  return to;
}

char *strcat(char *to, const char *from) {
  strcpy(to + strlen(to), from); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
  return to;
}

char *strchr(const char *text, int letter) {
  return static_cast<char *>(memchr(text, letter, strlen(text) + 1));
}
}
