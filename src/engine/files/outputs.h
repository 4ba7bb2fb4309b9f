#pragma once

#include <memory>

#include "engine/internal/duckdb.h"
#include "storage/drafts.h"

namespace lakelet::engine {

// While it exists, the files that a session's COPY or EXPORT writes are drafts, and those that it
// deletes stay. Left to itself, DuckDB deletes the old files of a folder before it has the new
// ones, and writes over whatever is called `tmp_NAME`.
class Outputs {
 public:
  explicit Outputs(duckdb::ClientContext& context);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  void Publish();

  // Null outside a statement that writes files. Callable from any thread.
  static std::shared_ptr<storage::Drafts> DraftsOf(duckdb::ClientContext& context);

 private:
  duckdb::ClientContext& context_;
};

void RegisterOutputRule(duckdb::DatabaseInstance& database);

}  // namespace lakelet::engine
