#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/context.h"

namespace lakelet::server {

// The statements of a script, without the semicolons between them.
std::vector<std::string> StatementsOf(std::string_view script);

// The first rows of a statement's result.
struct SqlAnswer {
  std::string statement_id;
  Json columns;  // as in a manifest
  Json rows;     // lists of text and nulls
  bool truncated = false;

  // A line for the names, and one for each row, with tabs between the values.
  std::string Lines() const;

  // For jobs::Attempt::rows.
  Json Objects() const;
};

// A task's session in the `databricks` dialect, which opens on first use. Its statements are in
// the query history. Callable from any thread.
class SqlSession {
 public:
  SqlSession(Context& context, std::string warehouse_id,
             std::shared_ptr<const std::atomic<bool>> stop);
  ~SqlSession();

  // `parameters` is an object of texts, for `:name`. Throws Error if it fails or is stopped.
  SqlAnswer Run(const std::string& sql, const Json& parameters = Json::object());

 private:
  Context& context_;
  const std::string warehouse_id_;
  const std::shared_ptr<const std::atomic<bool>> stop_;
  std::mutex mutex_;
  std::string id_;
};

}  // namespace lakelet::server
