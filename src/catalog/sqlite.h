#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace lakelet::catalog {

// A connection to a SQLite file that other processes share. For one thread at a time.
class Sqlite {
 public:
  // Creates the file if need be.
  explicit Sqlite(std::string path);

  // Runs one statement. All values are text, and null is empty.
  using Row = std::vector<std::string>;
  std::vector<Row> Run(const std::string& sql, std::initializer_list<std::string_view> values = {});

  // Runs `work` under the file's write lock, and keeps its changes unless it throws.
  void Transact(const std::function<void()>& work);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;
  void Check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<std::string, Statement> statements_;
};

}  // namespace lakelet::catalog
