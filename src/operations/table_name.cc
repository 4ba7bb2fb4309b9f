#include "operations/table_name.h"

#include <algorithm>

#include "base/error.h"
#include "engine/quote.h"
#include "storage/storage.h"

namespace lakelet::operations {

std::vector<std::string> TableParts(const std::string& table) {
  if (table.empty()) throw Error(ErrorKind::kUsage, "The table needs a name or a path");
  const bool in_backticks =
      table.starts_with("delta.`") && table.size() > 8 && table.ends_with('`');
  if (in_backticks) {
    std::string path = table.substr(7, table.size() - 8);
    for (size_t at = 0; (at = path.find("``", at)) != std::string::npos;) path.erase(at++, 1);
    return {"delta", path};
  }
  if (table.find('/') != std::string::npos || table.starts_with('.') ||
      storage::LocalStorage().Examine(table + "/_delta_log")) {
    return {"delta", table};
  }
  std::vector<std::string> parts;
  for (size_t start = 0, end = 0; start <= table.size(); start = end + 1) {
    end = std::min(table.find('.', start), table.size());
    parts.push_back(table.substr(start, end - start));
  }
  return parts;
}

std::string TableSql(const std::string& table) {
  std::string sql;
  for (const std::string& part : TableParts(table)) {
    sql += (sql.empty() ? "" : ".") + engine::QuoteName(part);
  }
  return sql;
}

}  // namespace lakelet::operations
