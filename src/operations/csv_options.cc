#include "operations/csv_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "engine/quote.h"

namespace lakelet::operations {

CsvOptions::CsvOptions(std::span<const std::string> settings) {
  std::map<std::string, std::vector<std::string>> lists;
  std::map<std::string, std::vector<std::string>> structs;
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    const size_t name_end = setting.find_first_of(".=");
    if (equals == std::string::npos || name_end == 0) {
      throw Error(ErrorKind::kUsage, "--csv takes NAME=VALUE, as in null_padding=true, not '{}'",
                  setting);
    }
    const std::string name = setting.substr(0, name_end);
    const std::string text = setting.substr(equals + 1);
    const std::string value = text == "true" || text == "false" ? text : engine::QuoteText(text);
    if (name_end == equals) {
      lists[name].push_back(value);
    } else {
      const std::string key = setting.substr(name_end + 1, equals - name_end - 1);
      structs[name].push_back(fmt::format("{}: {}", engine::QuoteText(key), value));
    }
  }
  for (const auto& [name, items] : lists) {
    values_[name] = items.size() == 1 ? items[0] : fmt::format("[{}]", fmt::join(items, ", "));
  }
  for (const auto& [name, members] : structs) {
    if (!values_.emplace(name, fmt::format("{{{}}}", fmt::join(members, ", "))).second) {
      throw Error(ErrorKind::kUsage, "Give --csv {0}=VALUE or {0}.KEY=VALUE, but not both", name);
    }
  }
}

CsvOptions CsvOptions::WithDefault(const std::string& name, std::string sql) const {
  CsvOptions options = *this;
  options.values_.emplace(name, std::move(sql));
  return options;
}

std::string CsvOptions::Sql() const {
  std::string sql;
  for (const auto& [name, value] : values_) {
    sql += fmt::format(", {} := {}", engine::QuoteName(name), value);
  }
  return sql;
}

std::string CsvOptions::FormatOptions() const {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : values_) {
    if (value.starts_with('[') || value.starts_with('{')) {
      throw Error(ErrorKind::kUsage, "A load takes one plain value for --csv {}", name);
    }
    pairs.push_back(fmt::format("{} = {}", engine::QuoteText(name), value));
  }
  return pairs.empty() ? "" : fmt::format(" FORMAT_OPTIONS ({})", fmt::join(pairs, ", "));
}

std::string MessageWithoutSql(const Error& error) {
  std::string message = error.what();
  message.resize(std::min(message.find("\n\nLINE "), message.size()));
  constexpr std::array kLeadIns{"Pass ", "pass ", "as in "};
  const bool advises_option = std::ranges::any_of(kLeadIns, [&](std::string_view lead_in) {
    const size_t start = message.rfind(lead_in);
    if (start == std::string::npos) return false;
    const size_t end = message.find_first_of(" =", start + lead_in.size());
    return end != std::string::npos && message[end] == '=';
  });
  return advises_option ? message + ". On the command line, write --csv NAME=VALUE" : message;
}

}  // namespace lakelet::operations
