#include "accelinfo/Cards.h"

#include <fstream>
#include <numeric>

namespace gangway::accelinfo {

using namespace runtime;

namespace {

/// Adds each thread's index to one word of an array.
constexpr const char *checkPtx = R"(.version 6.0
.target sm_35
.address_size 64
.visible .entry check(.param .u64 words) {
  .reg .b32 %index, %word;
  .reg .b64 %start, %address;
  ld.param.u64 %start, [words];
  mov.u32 %index, %tid.x;
  mad.wide.u32 %address, %index, 4, %start;
  ld.u32 %word, [%address];
  add.u32 %word, %word, %index;
  st.u32 [%address], %word;
  ret;
}
)";

/// `attribute` is a number of CUdevice_attribute. One that the driver does not know reads as 0.
int valueOf(Device &card, int attribute) {
  int value = 0;
  return failed(card.attribute(static_cast<Attribute>(attribute), value)) ? 0 : value;
}

Row extentRow(const std::string &label, Device &card, int first, const char *separator) {
  const std::array extent{valueOf(card, first), valueOf(card, first + 1), valueOf(card, first + 2)};
  return {label, format("%d%s%d%s%d", extent[0], separator, extent[1], separator, extent[2]),
          format("[%d, %d, %d]", extent[0], extent[1], extent[2])};
}

const char *computeMode(int mode) {
  switch (mode) {
  case 0: return "default";
  case 2: return "prohibited";
  default: return "exclusive";
  }
}

} // namespace

Table driverRows(const Device &anyCard) {
  Table rows{numberRow("CUDA Driver Version", anyCard.properties().driverVersion)};
  std::string line;
  if (std::getline(std::ifstream("/proc/driver/nvidia/version"), line))
    rows.push_back(textRow("NVRM version", line.substr(std::min(line.find(':') + 2, line.size()))));
  return rows;
}

Table cardRows(Device &card) {
  const Properties &facts = card.properties();
  const auto number = [&](const char *label, int attribute, const char *unit = "") {
    return numberRow(label, valueOf(card, attribute), unit);
  };
  const auto flag = [&](const char *label, int attribute) {
    return flagRow(label, valueOf(card, attribute) != 0);
  };
  return {
      numberRow("Device Number", card.number),
      textRow("Device Name", facts.name),
      textRow("Device Revision Number",
              format("%d.%d", facts.capability / 10, facts.capability % 10)),
      numberRow("Global Memory Size", static_cast<std::int64_t>(facts.memoryBytes)),
      numberRow("Number of Multiprocessors", facts.multiprocessors),
      flag("Concurrent Copy and Execution", 15),
      number("Total Constant Memory", 9),
      number("Total Shared Memory per Block", 8),
      number("Registers per Block", 12),
      number("Warp Size", 10),
      number("Maximum Threads per Block", 1),
      extentRow("Maximum Block Dimensions", card, 2, ", "),
      extentRow("Maximum Grid Dimensions", card, 5, " x "),
      number("Maximum Memory Pitch", 11, "B"),
      number("Texture Alignment", 14, "B"),
      numberRow("Clock Rate", valueOf(card, 13) / 1000, " MHz"),
      flag("Execution Timeout", 17),
      flag("Integrated Device", 18),
      flag("Can Map Host Memory", 19),
      textRow("Compute Mode", computeMode(valueOf(card, 20))),
      flag("Concurrent Kernels", 31),
      flag("ECC Enabled", 32),
      numberRow("Memory Clock Rate", valueOf(card, 36) / 1000, " MHz"),
      number("Memory Bus Width", 37, " bits"),
      number("L2 Cache Size", 38, " bytes"),
      number("Max Threads Per SMP", 39),
      number("Async Engines", 40),
      flag("Unified Addressing", 41),
      flag("Managed Memory", 83),
      flag("Concurrent Managed Memory", 89),
      flag("Preemption Supported", 90),
      flag("Cooperative Launch", 95),
      flag("Cluster Launch", 120),
  };
}

std::string checkCard(Device &card) {
  std::array<unsigned, 256> words{};
  std::iota(words.begin(), words.end(), 1000);
  const std::int64_t offset = 0;
  const gw_image_kernel kernel{.id = 0,
                               .name = "check",
                               .site = {},
                               .flags = 0,
                               .max_threads = 0,
                               .parameter_bytes = sizeof(void *),
                               .parameter_count = 1,
                               .parameter_offsets = &offset,
                               .global_count = 0,
                               .globals = nullptr,
                               .emulated = nullptr,
                               .shared_count = 0,
                               .shared = nullptr,
                               .part = 0,
                               .cluster = {}};
  const gw_image_code code{GW_CODE_PTX, 35, checkPtx, 0, 0};
  const gw_image image{GW_ABI_VERSION, 0, 1, &kernel, 0, nullptr, 1, &code, nullptr, 0, nullptr};

  std::string problem;
  const auto step = [&](const char *what, Status status) {
    if (failed(status))
      problem =
          format("%s failed: %s (CUDA error %d)", what, describe(status), static_cast<int>(status));
    return !failed(status);
  };
  void *memory = nullptr;
  void *slots = nullptr;
  Module module = nullptr;
  Function function = nullptr;
  const bool ran =
      step("allocating memory", card.allocate(Memory::Device, sizeof words, memory)) &&
      step("copying to the card", card.copy(memory, words.data(), sizeof words, nullptr)) &&
      step("loading a kernel", card.load(image, 0, module, slots)) &&
      step("finding the kernel", card.find(module, kernel, function)) &&
      step("launching the kernel",
           card.launch(function, kernel, {.threads = {words.size(), 1, 1}}, &memory, nullptr)) &&
      step("copying from the card", card.copy(words.data(), memory, sizeof words, nullptr)) &&
      step("waiting for the card", card.wait(nullptr));
  for (unsigned i = 0; ran && i < words.size(); ++i)
    if (words[i] != 1000 + (2 * i))
      return "the kernel ran, and gave a wrong answer";
  return problem;
}

} // namespace gangway::accelinfo
