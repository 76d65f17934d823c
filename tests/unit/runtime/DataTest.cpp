// OpenACC's data rules.
#include "Support.h"

#include <numeric>
#include <sys/mman.h>

namespace {

class Data : public Emulated {
protected:
  Data() { std::iota(a.begin(), a.end(), 0); }
  std::vector<int> a = std::vector<int>(100);
};

int *deviceOf(const gw_data &record) { return static_cast<int *>(record.device); }

TEST_F(Data, CopiesOnlyWhenBothCountsReachZero) {
  acc_copyin(a.data(), 400);
  poke(onDevice(&a[3]), -3);
  region({clause(GW_COPY, a.data(), 0, 100)}, [&](auto &) {
    EXPECT_EQ(peek(onDevice(&a[3])), -3);
    acc_copyout(a.data(), 400);
    EXPECT_EQ(a[3], 3);
  });
  EXPECT_EQ(a[3], -3);
  EXPECT_FALSE(acc_is_present(a.data(), 4));
}

TEST_F(Data, FinalizeDropsEveryDynamicReference) {
  acc_copyin(a.data(), 400);
  acc_copyin(a.data(), 400);
  acc_delete(a.data(), 400);
  EXPECT_TRUE(acc_is_present(a.data(), 400));
  acc_copyin(a.data(), 400);
  acc_delete_finalize(a.data(), 400);
  EXPECT_FALSE(acc_is_present(a.data(), 400));
}

TEST_F(Data, ClausesOnTheSameBytesActTogether) {
  for (const bool outFirst : {false, true}) {
    std::vector records{clause(GW_COPYIN, a.data(), 0, 60), clause(GW_COPYOUT, a.data(), 40, 60)};
    if (outFirst)
      std::swap(records[0], records[1]);
    a[50] = 50;
    region(records, [&](auto &mapped) {
      EXPECT_EQ(mapped[0].device, mapped[1].device);
      EXPECT_EQ(peek(deviceOf(mapped[0]) + 50), 50);
      poke(deviceOf(mapped[0]) + 50, 7);
      poke(deviceOf(mapped[0]) + 10, 7);
    });
    EXPECT_EQ(a[50], 7);
    EXPECT_EQ(a[10], 10);
  }
}

TEST_F(Data, DisjointSectionsOfOneVariableShareAnAddress) {
  region({clause(GW_COPYIN, a.data(), 0, 5), clause(GW_COPYIN, a.data(), 90, 5)},
         [&](auto &mapped) { EXPECT_EQ(peek(deviceOf(mapped[0]) + 92), 92); });
}

TEST_F(Data, AnImplicitAliasOfACopyoutGetsItsValues) {
  region({clause(GW_COPYOUT, a.data(), 0, 100), clause(GW_COPYIN, a.data(), 0, 100, GW_IMPLICIT)},
         [&](auto &mapped) { EXPECT_EQ(peek(deviceOf(mapped[1]) + 9), 9); });
}

TEST_F(Data, StridedSectionsMoveOnlyTheirElements) {
  acc_copyin(a.data(), 400);
  const std::vector<int> marks(100, -1);
  acc_memcpy_to_device(onDevice(a.data()), marks.data(), 400);
  // Rows 7, 5 and 3, and columns 2 and 5, of a 10 by 10 array.
  directive(gw_update, section(GW_UPDATE_SELF, a.data(), 4, {{280, 3, -80, 0}, {8, 2, 12, 0}}));
  for (int i = 0; i < 100; ++i) {
    const bool isChosen =
        (i / 10 == 3 || i / 10 == 5 || i / 10 == 7) && (i % 10 == 2 || i % 10 == 5);
    EXPECT_EQ(a[i], isChosen ? -1 : i) << i;
  }
}

TEST_F(Data, ZeroAndAlways) {
  region({clause(GW_CREATE, a.data(), 0, 100, GW_ZERO)}, [&](auto &mapped) {
    EXPECT_EQ(peek(deviceOf(mapped[0]) + 99), 0);
    region({clause(GW_COPYIN, a.data(), 5, 1, GW_ALWAYS_IN)}, [](auto &) {});
    EXPECT_EQ(peek(deviceOf(mapped[0]) + 5), 5);
    region({clause(GW_COPYOUT, a.data(), 6, 1, GW_ALWAYS_OUT)}, [](auto &) {});
    EXPECT_EQ(a[6], 0);
  });
}

TEST_F(Data, PointersAreFoundByBaseByInteriorAndByEnd) {
  region({clause(GW_COPYIN, a.data(), 10, 20)}, [&](auto &outer) {
    for (const int offset : {0, 15, 30})
      region({section(GW_LOOKUP, &a[offset], 4, {})},
             [&](auto &inner) { EXPECT_EQ(deviceOf(inner[0]), deviceOf(outer[0]) + offset); });
  });
}

TEST_F(Data, DeviceMemoryNeedsNoMapping) {
  int *memory = static_cast<int *>(acc_malloc(400));
  region({clause(GW_COPY, memory, 0, 100, GW_IMPLICIT), clause(GW_PRESENT, memory, 0, 100)},
         [&](auto &mapped) { EXPECT_EQ(mapped[0].device, memory); });
  acc_free(memory);
  EXPECT_FATAL(acc_free(memory), "free already");
}

TEST_F(Data, AttachedPointersSurviveCopiesOfTheirParent) {
  struct Parent {
    int before;
    int *values;
    int after;
  } parent{1, a.data(), 2};
  gw_data member = clause(GW_COPYIN, a.data(), 0, 100);
  member.slot = &parent.values;
  region({member, clause(GW_COPY, &parent, 0, 1)}, [&](auto &) {
    Parent *copy = onDevice(&parent);
    parent.before = 3;
    acc_update_device(&parent, sizeof parent);
    EXPECT_EQ(peek(&copy->before), 3);
    EXPECT_EQ(peek(&copy->values), onDevice(a.data()));
    poke(&copy->after, 4);
  });
  EXPECT_EQ(parent.values, a.data());
  EXPECT_EQ(parent.after, 4);
}

TEST_F(Data, TheLastDetachRestoresTheHostValue) {
  int *pointer = a.data();
  acc_copyin(a.data(), 400);
  acc_copyin(&pointer, sizeof pointer);
  acc_attach(&pointer);
  acc_attach(&pointer);
  acc_detach(&pointer);
  EXPECT_EQ(peek(onDevice(&pointer)), onDevice(a.data()));
  acc_detach(&pointer);
  acc_detach(&pointer);
  EXPECT_EQ(peek(onDevice(&pointer)), a.data());
}

TEST_F(Data, ExitDataLeavesAloneWhatOnlyARegionHolds) {
  int *pointer = a.data();
  gw_data member = clause(GW_COPYIN, a.data(), 0, 100);
  member.slot = &pointer;
  region({clause(GW_COPYIN, &pointer, 0, 1), member}, [&](auto &) {
    poke(onDevice(&a[3]), -3);
    member.action = GW_COPYOUT;
    member.flags = GW_ALWAYS_OUT;
    directive(gw_exit_data, member);
    EXPECT_EQ(peek(onDevice(&pointer)), onDevice(a.data()));
    EXPECT_EQ(a[3], 3);
  });
}

TEST_F(Data, RowsAreReleasedEvenIfTheHostSwapsThem) {
  std::vector<int *> rows{&a[50], nullptr, a.data()};
  region({section(GW_COPY, rows.data(), 4, {{0, 3, 8, 1}, {4, 9, 4, 0}})}, [&](auto &mapped) {
    int *row = peek(static_cast<int **>(mapped[0].device));
    EXPECT_EQ(peek(row + 2), 52);
    poke(row + 2, -1);
    rows[0] = nullptr;
  });
  EXPECT_EQ(a[52], -1);
  EXPECT_EQ(rows[2], a.data());
  EXPECT_EQ(acc_bytesalloc(), 0U);
}

TEST_F(Data, AnUpperBoundSkipsUnreadablePagesAndUnchangedBytes) {
  constexpr int page = 1024;
  auto *pages =
      static_cast<int *>(mmap(nullptr, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int *middle = pages + page;
  mprotect(middle, 4096, PROT_READ | PROT_WRITE);
  region({clause(GW_COPY, middle, -1, page + 2, GW_IMPLICIT | GW_UPPER_BOUND)}, [&](auto &mapped) {
    poke(deviceOf(mapped[0]), 5);
    middle[1] = 6;
  });
  EXPECT_EQ(middle[0], 5);
  EXPECT_EQ(middle[1], 6);
  munmap(pages, 3 * 4096);
}

TEST_F(Data, AnUpperBoundIsNotTakenForItsNeighbour) {
  acc_copyin(a.data(), 200);
  region({clause(GW_COPYIN, &a[50], -1, 51, GW_IMPLICIT | GW_UPPER_BOUND)},
         [&](auto &mapped) { EXPECT_EQ(peek(deviceOf(mapped[0]) + 49), 99); });
}

TEST_F(Data, MappedMemoryStaysUntilItIsUnmapped) {
  void *memory = acc_malloc(400);
  acc_map_data(a.data(), memory, 400);
  region({clause(GW_COPY, a.data(), 0, 100)}, [](auto &) {});
  EXPECT_EQ(acc_hostptr(static_cast<int *>(memory) + 4), &a[4]);
  acc_unmap_data(a.data());
  EXPECT_EQ(acc_deviceptr(a.data()), nullptr);
}

TEST_F(Data, DevicesHaveTheirOwnCopies) {
  acc_copyin(a.data(), 400);
  acc_set_device_num(1, acc_device_nvidia);
  EXPECT_FALSE(acc_is_present(a.data(), 400));
  acc_create(a.data(), 400);
  acc_memcpy_d2d(a.data(), a.data(), 400, 1, 0);
  EXPECT_EQ(peek(onDevice(&a[42])), 42);
}

TEST_F(Data, AbsentDataIsNamedWithTheDirectiveThatRemovedIt) {
  region({clause(GW_COPYIN, a.data(), 0, 100)}, [](auto &) {});
  EXPECT_FATAL(region({clause(GW_PRESENT, a.data(), 0, 100)}, [](auto &) {}),
               "test.c:7: error: data in PRESENT clause was not found on device 0: name=a .*\n"
               "test.c:7: note: 'a' was removed from the device here");
  EXPECT_FATAL(acc_update_self(a.data(), 4), "update self clause was not found");
  EXPECT_FATAL(region({section(GW_LOOKUP, a.data(), 4, {})}, [](auto &) {}), "copy.a.0:n..");
}

TEST_F(Data, PartlyPresentDataShowsBothSections) {
  directive(gw_enter_data, clause(GW_COPYIN, a.data(), 1, 98));
  EXPECT_FATAL(region({clause(GW_COPY, a.data(), 0, 100)}, [](auto &) {}),
               "'a' is partly present.* needs .0:100..*\n.* covers .1:98.");
}

TEST_F(Data, FullMemoryNamesTheVariableAndTheBytes) {
  EXPECT_FATAL(directive(gw_enter_data,
                         section(GW_CREATE, reinterpret_cast<void *>(1L << 60), 1L << 40, {})),
               "out of memory: 'a' needs 1099511627776 bytes");
  EXPECT_EQ(acc_malloc(std::size_t{1} << 50), nullptr);
}

} // namespace
