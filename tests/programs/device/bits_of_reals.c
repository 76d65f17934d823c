// A store of some of a real's bytes stores its bits, and never its value as an integer.
#include <stdint.h>
#include <string.h>

enum { N = 200 };
struct __attribute__((packed)) Record {
  char tag;
  double wide;
  float narrow;
};
struct Bits {
  uint32_t word;
  uint16_t half, halfOfFloat;
  uint8_t byte, byteOfFloat;
};

static void fill(int i, struct Record *record, struct Bits *bits) {
  const double wide = (i + 7.0) / 3;
  const float narrow = (i + 7.0f) / 3;
  record->wide = wide;
  record->narrow = narrow;
  uint64_t all;
  uint32_t allOfFloat;
  memcpy(&all, &wide, sizeof all);
  memcpy(&allOfFloat, &narrow, sizeof allOfFloat);
  bits->word = all;
  bits->half = all;
  bits->byte = all;
  bits->halfOfFloat = allOfFloat;
  bits->byteOfFloat = allOfFloat;
}

int main(void) {
  static struct Record records[N], wantedRecords[N];
  static struct Bits bits[N], wantedBits[N];
#pragma acc parallel loop copy(records, bits)
  for (int i = 0; i < N; i++)
    fill(i, &records[i], &bits[i]);
  for (int i = 0; i < N; i++)
    fill(i, &wantedRecords[i], &wantedBits[i]);
  return memcmp(records, wantedRecords, sizeof records) || memcmp(bits, wantedBits, sizeof bits);
}
