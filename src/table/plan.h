#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/session.h"
#include "table/fingerprint.h"
#include "table/relation.h"

namespace lakelet::table {

// What running a step again would mean. A plan is as far down this list as its furthest step.
enum class Work : uint8_t {
  kRelabels,  // nothing beyond reading its source
  kStreams,   // the same rows in the same order, in little memory
  kMayFail,   // the same, but some value may be refused
  kGathers,   // costly, or in no fixed order: it runs only once
  kAtOnce,    // its answer depends on when it runs, so it cannot wait
};

// What a verb works with while it writes its query.
struct Step {
  const Relation& In() const { return inputs[0]; }

  // The user's SQL in an argument, ready to go in `Query`.
  std::string Sql(std::string_view argument, bool is_condition);
  // Of SQL over the first input.
  Column TypeOf(const std::string& sql) const;
  // Over the first input, under its table's name and in its order.
  std::string Query(const Changes& changes, const std::string& condition = "") const;

  engine::Session& session;
  Arguments& arguments;
  const std::vector<Relation>& inputs;
  const std::string& table;
  uint64_t chance;  // random, but the same each time that the step is written
  Work work = Work::kStreams;
  bool rereads = false;  // whether its query names an input more than once
  bool has_user_sql = false;
  bool shuffles = false;
};

// Writes a step's query. It is called again for each read, and with other types if a guess about a
// file proves wrong, so it depends on nothing but the step.
using Writer = std::function<std::string(Step&)>;

struct Recipe {
  std::string call;
  std::string table;
  Arguments arguments;
  Writer write;
};

// Rows outside the database, as they were when they were loaded.
class Source {
 public:
  virtual ~Source() = default;

  // Throws if they are no longer to be had. The query may differ from one time to the next.
  virtual std::string Query(engine::Session& session) = 0;

  uint64_t bytes = 0;
  Work work = Work::kRelabels;
  bool types_are_guessed = false;
  Fingerprint history = 0;
};

// A step, a source or a stored table. Its rows never change, though a step or a source may turn
// into a stored table.
struct Node {
  bool IsStored() const { return table != nullptr; }

  Recipe recipe;
  uint64_t chance = 0;
  std::vector<std::shared_ptr<Node>> inputs;
  std::vector<Columns> input_columns;  // for which `columns` was found
  bool rereads = false;

  std::unique_ptr<Source> source;
  bool guess_was_wrong = false;

  std::shared_ptr<const std::string> table;  // in SQL

  Columns columns;
  Work work = Work::kRelabels;
  uint64_t bytes = 0;
  Fingerprint history = 0;
  size_t reads = 0;
  std::optional<uint64_t> rows;  // once every value has been seen to be good
};

using Plan = std::shared_ptr<Node>;

}  // namespace lakelet::table
