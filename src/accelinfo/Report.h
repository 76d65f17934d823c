// Rows of facts, printed as `Label: value` or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gangway::accelinfo {

struct Row {
  std::string label;
  std::string text; ///< For people.
  std::string json; ///< For scripts, under a key made from the label.
};
using Table = std::vector<Row>;

Row textRow(const std::string &label, const std::string &text);
/// `unit` is shown only to people.
Row numberRow(const std::string &label, std::int64_t number, const std::string &unit = {});
Row flagRow(const std::string &label, bool flag);

struct Report {
  Table general;
  std::vector<Table> devices;
};

std::string asText(const Report &report);
std::string asJson(const Report &report);

} // namespace gangway::accelinfo
