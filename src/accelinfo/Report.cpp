#include "accelinfo/Report.h"

#include "runtime/base/Status.h"
#include "runtime/base/Text.h"

namespace gangway::accelinfo {
namespace {

std::string lines(const Table &rows) {
  std::string text;
  for (const Row &row : rows)
    text += runtime::format("%-30s %s\n", (row.label + ":").c_str(), row.text.c_str());
  return text;
}

std::string members(const Table &rows, const std::string &indent) {
  std::string text;
  for (const Row &row : rows) {
    std::string key = row.label;
    for (char &letter : key)
      letter = std::isalnum(letter) ? static_cast<char>(std::tolower(letter)) : '_';
    text += runtime::format("%s\n%s\"%s\": %s", text.empty() ? "" : ",", indent.c_str(),
                            key.c_str(), row.json.c_str());
  }
  return text;
}

} // namespace

Row textRow(const std::string &label, const std::string &text) {
  return {label, text, runtime::jsonString(text.c_str())};
}

Row numberRow(const std::string &label, std::int64_t number, const std::string &unit) {
  return {label, std::to_string(number) + unit, std::to_string(number)};
}

Row flagRow(const std::string &label, bool flag) {
  return {label, flag ? "Yes" : "No", flag ? "true" : "false"};
}

std::string asText(const Report &report) {
  std::string text = lines(report.general);
  for (const Table &device : report.devices)
    text += "\n" + lines(device);
  return text;
}

std::string asJson(const Report &report) {
  std::string devices;
  for (const Table &device : report.devices)
    devices += (devices.empty() ? "\n    {" : ",\n    {") + members(device, "      ") + "\n    }";
  Table all = report.general;
  all.push_back({"devices", "", "[" + devices + "\n  ]"});
  return "{" + members(all, "  ") + "\n}\n";
}

} // namespace gangway::accelinfo
