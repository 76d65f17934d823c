// Pointers into one array keep their order and distance, although little of it is on the device.
#include <algorithm>
#include <numeric>
#include <vector>

constexpr int size = 2000, few = 10;

template <typename Body>
void forFew(Body body) {
#pragma acc parallel loop
  for (int i = 0; i < few; i++)
    body(i);
}

struct Range {
  long *first, *last;
};

int main() {
  std::vector<long> values(size), results(few);
  std::iota(values.begin(), values.end(), 0);
  long *begin = values.data(), *middle = begin + size / 2, *end = begin + size;
  long *out = results.data();
  const auto differs = [&](auto expected) {
    for (int i = 0; i < few; i++)
      if (out[i] != expected(i))
        return true;
    return false;
  };

#pragma acc parallel loop
  for (int i = 0; i < few; i++)
    out[i] = begin[i] + middle[i] + (end - (begin + i)) + (middle + i - begin);
  if (differs([](int i) { return 2 * i + 2 * size; }))
    return 1;

#pragma acc parallel loop
  for (int i = 0; i < few; i++)
    out[i] = begin[i] + 100 * (begin + i * 200 < middle) + 1000 * (begin + i * 125 == middle);
  if (differs([](int i) { return i + 100 * (i < 5) + 1000 * (i == 8); }))
    return 2;

#pragma acc parallel loop copyin(begin[0 : 100])
  for (int i = 0; i < few; i++) {
    const long *at = begin;
    while (at < middle && *at < 3 * i)
      at++;
    out[i] = (end - at) + (std::min(begin + 200 * i, middle) - begin);
  }
  if (differs([](int i) { return size - 3 * i + std::min(200 * i, size / 2); }))
    return 3;

  long limit = 3, *choice = &limit;
#pragma acc kernels
  for (int i = 0; i < few; i++) {
    const long *odd = i % 2 ? begin + i : nullptr;
    out[i] = begin[i] + (odd ? end - odd : 0) + (choice == &limit ? limit : 0);
  }
  if (differs([](int i) { return 3 + (i % 2 ? size : i); }))
    return 6;

  // The whole vector is copied, so the pointer to its end is attached.
  forFew([&](int i) { results[i] = values.at(i) + results.size() + values.capacity(); });
  if (differs([&](int i) { return i + few + static_cast<long>(values.capacity()); }))
    return 4;

  // One pointer is read from the device, and the other from the host.
  Range range{begin, end};
  const auto measure = [&](Range &present) {
#pragma acc enter data copyin(present, present.first[0 : size])
    forFew([&present, middle, out](int i) { out[i] = middle - (present.first + i); });
#pragma acc exit data delete(present.first[0 : size], present)
  };
  measure(range);
  return differs([](int i) { return size / 2 - i; }) ? 5 : 0;
}
