#pragma once

#include <map>
#include <span>
#include <string>

#include "base/error.h"

namespace lakelet::operations {

// A user's options for `read_csv`.
class CsvOptions {
 public:
  CsvOptions() = default;

  // Each setting is NAME=VALUE, whose value is plain text and never SQL. A name that is repeated
  // makes a list, and NAME.KEY=VALUE a struct. The scanner judges the names and the values.
  explicit CsvOptions(std::span<const std::string> settings);

  bool Has(const std::string& name) const { return values_.contains(name); }

  // Adds an option, with its value in SQL, unless it is there.
  CsvOptions WithDefault(const std::string& name, std::string sql) const;

  // Arguments to follow the path, each after a comma.
  std::string Sql() const;
  // The settings as `COPY INTO` takes them, after a space. Empty if there are none.
  std::string FormatOptions() const;

 private:
  std::map<std::string, std::string> values_;  // in SQL
};

// The engine's message for a user who wrote no SQL: it quotes no query, and says how to pass any
// option that it advises.
std::string MessageWithoutSql(const Error& error);

}  // namespace lakelet::operations
