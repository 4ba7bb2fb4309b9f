#include "table/planner.h"

#include <algorithm>
#include <random>

#include "engine/describe.h"
#include "engine/store.h"
#include "table/error.h"

namespace lakelet::table {
namespace {

// A longer plan is stored, so that no query nests too deeply.
constexpr size_t kMostSteps = 32;
constexpr uint64_t kBytesPerValue = 8;
constexpr size_t kMostDescribed = 256;
constexpr size_t kLongestDescribed = 16 << 10;

Work WorkOf(const Node& node) {
  Work work = node.work;
  for (const Plan& input : node.inputs) work = std::max(work, WorkOf(*input));
  return work;
}

size_t StepsOf(const Node& node) {
  size_t steps = node.inputs.empty() ? 0 : 1;
  for (const Plan& input : node.inputs) steps += StepsOf(*input);
  return steps;
}

void AddGuesses(Node& node, std::vector<Node*>& guesses) {
  if (node.source && node.source->types_are_guessed) guesses.push_back(&node);
  for (const Plan& input : node.inputs) AddGuesses(*input, guesses);
}

// The sources whose types are a guess.
std::vector<Node*> GuessesOf(Node& node) {
  std::vector<Node*> guesses;
  AddGuesses(node, guesses);
  return guesses;
}

bool SameTypes(const Columns& left, const Columns& right) {
  return std::ranges::equal(left, right, {}, &Column::type, &Column::type);
}

bool Says(const Error& error, std::string_view words) {
  return std::string_view(error.what()).find(words) != std::string_view::npos;
}

bool IsAboutAMissingColumn(const Error& error) {
  return Says(error, "Referenced column") || Says(error, "does not have a column named");
}

bool MayComeOfAWrongGuess(const Error& error) {
  if (const auto* ours = dynamic_cast<const TableError*>(&error)) {
    if (ours->fault != Fault::kOther) return ours->fault == Fault::kColumnType;
  }
  return Says(error, "Binder Error");
}

bool MayComeOfABadValue(const Error& error) {
  const auto* ours = dynamic_cast<const TableError*>(&error);
  return (error.Kind() == ErrorKind::kQuery || error.Kind() == ErrorKind::kInvalidData) &&
         (ours == nullptr || ours->call.empty()) && !Says(error, "Binder Error");
}

// `LIMIT 0` would read a whole CSV file to settle its types. With one row they stay a guess.
Columns ColumnsOf(engine::Session& session, Source& source) {
  return session
      .Execute(fmt::format("FROM ({}) LIMIT {:d}", source.Query(session), source.types_are_guessed))
      .Columns();
}

Plan DescribeTable(engine::Session& session, const std::string& table, Fingerprint history) {
  auto plan = std::make_shared<Node>();
  plan->history = history;
  plan->columns = engine::Describe(session, "FROM " + table).columns;
  return plan;
}

}  // namespace

Planner::Planner(engine::Session& session) : session_(session) {}

void Planner::ThrowIfInterrupted() const {
  if (interrupted) throw Error(ErrorKind::kInterrupted, "Interrupted");
}

void Planner::BeforeRunning(const std::string& sql) {
  ThrowIfInterrupted();
  if (on_sql) on_sql(sql);
  if (!keeps_row_order_) session_.Execute("SET disabled_optimizers = 'in_clause,common_subplan'");
  keeps_row_order_ = true;
}

engine::Result Planner::Execute(const std::string& sql) {
  BeforeRunning(sql);
  return session_.Execute(sql);
}

void Planner::ExecuteScript(const std::string& sql,
                            const std::function<void(engine::Result&)>& on_result) {
  described_.clear();  // it may change a macro, a variable or a setting
  if (std::exchange(keeps_row_order_, false)) session_.Execute("RESET disabled_optimizers");
  ThrowIfInterrupted();
  session_.ExecuteScript(sql, on_result);
}

uint64_t Planner::Fill(const std::string& table, const std::string& query,
                       const engine::PackedRows* from) {
  BeforeRunning(fmt::format("CREATE OR REPLACE TABLE {} AS {}", table, query));
  return engine::StoreQuery(session_, table, query, from);
}

std::optional<std::string> Planner::Value(const std::string& sql) {
  return Execute(sql).ReadAll().at(0).at(0);
}

Plan Planner::Open(const std::string& call, std::unique_ptr<Source> source) {
  auto plan = std::make_shared<Node>();
  plan->recipe.call = call;
  plan->work = source->work;
  plan->bytes = source->bytes;
  plan->history = source->history;
  if (source->work == Work::kAtOnce) {
    return Keep(source->Query(session_), source->history);
  }
  plan->columns = ColumnsOf(session_, *source);
  plan->source = std::move(source);
  return plan;
}

Plan Planner::Extend(Recipe recipe, std::vector<Plan> inputs) {
  auto plan = std::make_shared<Node>();
  plan->history = MixDatum(Mix(0, recipe.call), recipe.arguments.All());
  plan->chance = std::random_device()();
  for (const Plan& input : inputs) {
    if (StepsOf(*input) >= kMostSteps) Store(input);
    Refresh(*input);
    plan->history = Mix(plan->history, input->history);
    plan->bytes += input->bytes;
  }
  plan->recipe = std::move(recipe);
  plan->inputs = std::move(inputs);
  try {
    Bind(*plan);
  } catch (const Error& error) {
    if (!MayComeOfAWrongGuess(error) || GuessesOf(*plan).empty()) throw;
    for (const Plan& input : plan->inputs) Settle(input);
    Bind(*plan);
  }
  if (plan->work == Work::kAtOnce) Store(plan);
  return plan;
}

void Planner::Bind(Node& node) {
  std::vector<Relation> stubs;
  std::vector<Columns> input_columns;
  for (const Plan& input : node.inputs) {
    stubs.push_back(Relation::Stub(input->columns, input->bytes));
    input_columns.push_back(input->columns);
  }
  Step step{session_, node.recipe.arguments, stubs, node.recipe.table, node.chance};
  try {
    const std::string query = node.recipe.write(step);
    node.recipe.arguments.Finish();
    engine::Description description = DescribeStep(query, step.work == Work::kAtOnce);
    node.columns = std::move(description.columns);
    node.work = step.has_user_sql && !description.is_repeatable ? Work::kAtOnce : step.work;
  } catch (const Error& error) {
    if (!IsAboutAMissingColumn(error)) throw;
    const std::string_view message = error.what();
    const size_t start = message.find(": ") + 2;
    throw TableError(Fault::kUnknownName, "{} {}",
                     message.substr(start, message.find('\n') - start), stubs[0].ColumnsSentence());
  }
  node.rereads = step.rereads;
  node.input_columns = std::move(input_columns);
}

// A loop over files or values repeats most of its steps. The stubs in a step's query spell out its
// inputs' columns, so the same text binds the same way, unless it also names a table.
engine::Description Planner::DescribeStep(const std::string& query, bool names_tables) {
  if (const auto known = described_.find(query); known != described_.end()) return known->second;
  engine::Description description = engine::Describe(session_, "FROM (" + query + ")");
  if (described_.size() >= kMostDescribed) described_.clear();
  if (!names_tables && query.size() <= kLongestDescribed) described_.emplace(query, description);
  return description;
}

// Takes up the types that the sources have turned out to have.
void Planner::Refresh(Node& node) {
  bool stale = false;
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    Refresh(*node.inputs[index]);
    stale = stale || !SameTypes(node.inputs[index]->columns, node.input_columns[index]);
  }
  try {
    if (stale) Bind(node);
  } catch (const Error& error) {
    throw TableError(error, error.what(), node.recipe.call);
  }
}

Relation Planner::Shape(const Plan& plan) {
  Refresh(*plan);
  return Relation::Stub(plan->columns, plan->bytes);
}

Relation Planner::Compose(Node& node) {
  Relation relation{.columns = node.columns, .bytes = node.bytes};
  if (node.IsStored()) {
    relation.sql = *node.table;
  } else if (node.source) {
    try {
      relation.sql = "(" + node.source->Query(session_) + ")";
    } catch (const Error& error) {
      throw TableError(error, error.what(), node.recipe.call);
    }
    // The engine remembers what it has settled for only so many files.
    if (node.guess_was_wrong) session_.Execute("DESCRIBE FROM " + relation.sql);
  } else {
    std::vector<Relation> inputs;
    for (const Plan& input : node.inputs) inputs.push_back(Compose(*input));
    Step step{session_, node.recipe.arguments, inputs, node.recipe.table, node.chance};
    relation.sql = "(" + node.recipe.write(step) + ")";
  }
  return relation;
}

// Asks the engine what it has learnt of guessed types, and returns whether any changed.
bool Planner::Retype(Node& node) {
  bool changed = false;
  for (Node* guess : GuessesOf(node)) {
    Columns columns = ColumnsOf(session_, *guess->source);
    if (SameTypes(columns, guess->columns)) continue;
    guess->columns = std::move(columns);
    guess->source->types_are_guessed = false;
    guess->guess_was_wrong = changed = true;
  }
  Refresh(node);
  return changed;
}

void Planner::Settle(const Plan& plan) {
  SettleText(plan);
  const std::vector<Node*> guesses = GuessesOf(*plan);
  for (Node* guess : guesses) {
    if (!guess->rows) Verify(*guess);
  }
  for (Node* guess : guesses) guess->source->types_are_guessed = false;
  Refresh(*plan);
}

void Planner::SettleText(const Plan& plan) {
  for (Node* guess : GuessesOf(*plan)) {
    Names types = {"1"};
    for (const Column& column : guess->columns) {
      if (FamilyOf(column) == Family::kText)
        types.push_back("typeof(" + QuoteName(column.name) + ")");
    }
    Execute(fmt::format("SELECT {} FROM {} LIMIT 1", Commas(types), Compose(*guess).sql));
  }
  Retype(*plan);
}

// Calls `use` until the sources and their types are the same after it as before.
void Planner::Attempt(Node& node, const std::function<void(const Relation&)>& use) {
  Refresh(node);
  for (bool again = true; again;) {
    const Relation relation = Compose(node);
    const auto has_changed = [&] { return Compose(node).sql != relation.sql || Retype(node); };
    try {
      use(relation);
    } catch (const Error& error) {
      if (error.Kind() == ErrorKind::kInterrupted || !has_changed()) throw;
      continue;
    }
    again = has_changed();
  }
}

void Planner::Run(Node& node, const std::function<void(const Relation&)>& use) {
  try {
    Attempt(node, use);
  } catch (const Error& error) {
    if (!MayComeOfABadValue(error) || !Blame(node)) throw;
    Attempt(node, use);
  }
}

void Planner::CountValues(Node& node, const Relation& relation) {
  node.rows = std::stoull(*Value("SELECT count(*), count(COLUMNS(*)) FROM " + relation.sql));
}

void Planner::Verify(Node& node) {
  Run(node, [&](const Relation& relation) {
    node.rows.reset();
    // Plain text fits any guess, but for one that `SettleText` sees to.
    Names counts = {"count(*)"};
    for (const Column& column : relation.columns) {
      if (FamilyOf(column) == Family::kText && WorkOf(node) < Work::kMayFail) continue;
      counts.push_back("count(" + QuoteName(column.name) + ")");
    }
    node.rows = std::stoull(*Value("SELECT " + Commas(counts) + " FROM " + relation.sql));
  });
}

// Throws the error of the first step that fails. The engine may have moved a step ahead of the
// filter that protects it, so steps are also tried apart: returns whether any was stored for that.
bool Planner::Blame(Node& node) {
  if (node.IsStored()) return false;
  bool stored = false;
  for (const Plan& input : node.inputs) stored |= Blame(*input);
  const bool is_safe = !node.source && WorkOf(node) < Work::kMayFail;
  if (is_safe || node.rows) return stored;
  for (bool apart = false;; apart = true) {
    try {
      Attempt(node, [&](const Relation& relation) { CountValues(node, relation); });
      return stored || apart;
    } catch (const Error& error) {
      if (!MayComeOfABadValue(error)) throw;
      const auto may_be_moved = [](const Plan& input) { return WorkOf(*input) >= Work::kMayFail; };
      if (apart || std::ranges::none_of(node.inputs, may_be_moved)) {
        throw TableError(error, error.what(), node.recipe.call);
      }
    }
    for (const Plan& input : node.inputs) StoreNode(*input);
  }
}

void Planner::KeepWhatPays(const Plan& plan, bool is_top) {
  if (plan->IsStored()) return;
  for (const Plan& input : plan->inputs) {
    KeepWhatPays(input, false);
    if (plan->rereads && WorkOf(*input) >= Work::kGathers) StoreNode(*input);
  }
  // What only its one next step can reach will not be asked for again.
  const bool is_reachable = is_top || plan.use_count() > 1;
  const Work work = WorkOf(*plan);
  const bool is_read_again = plan->reads++ > 0 && work >= Work::kStreams;
  if (!is_reachable) return;
  // Reading a file again is quicker than spilling it.
  if (work >= Work::kGathers || (is_read_again && plan->bytes < MemoryLimit() / 4))
    StoreNode(*plan);
}

void Planner::Read(const Plan& plan, Extent extent,
                   const std::function<void(const Relation&)>& use) {
  KeepWhatPays(plan, true);
  const bool may_miss_fault = extent != Extent::kEverything && WorkOf(*plan) == Work::kMayFail;
  const bool may_miss_type = extent == Extent::kSomeRows && !GuessesOf(*plan).empty();
  if (!plan->rows && (may_miss_fault || may_miss_type)) Verify(*plan);
  Run(*plan, use);
}

Relation Planner::Fix(const Plan& plan) {
  KeepWhatPays(plan, true);
  // Steps that only relabel are written the same for any types.
  if (WorkOf(*plan) > Work::kRelabels) Settle(plan);
  if (!plan->rows && WorkOf(*plan) == Work::kMayFail) Verify(*plan);
  Refresh(*plan);
  return Compose(*plan);
}

uint64_t Planner::Count(const Plan& plan) {
  uint64_t rows = 0;
  if (plan->rows) return *plan->rows;
  Read(plan, Extent::kWholeColumns, [&](const Relation& relation) {
    rows = plan->rows ? *plan->rows : std::stoull(*Value("SELECT count(*) FROM " + relation.sql));
  });
  return rows;
}

void Planner::Store(const Plan& plan) {
  KeepWhatPays(plan, true);
  StoreNode(*plan);
}

void Planner::StoreNode(Node& node) {
  if (node.IsStored()) return;
  std::shared_ptr<const std::string> table = NewTable();
  uint64_t rows = 0;
  Run(node, [&](const Relation& in) { rows = Fill(*table, "FROM " + in.sql, nullptr); });
  Adopt(node, std::move(table), rows);
}

Plan Planner::Keep(const std::string& query, Fingerprint history, const engine::PackedRows* from) {
  std::shared_ptr<const std::string> table = NewTable();
  const uint64_t rows = Fill(*table, query, from);
  Plan plan = DescribeTable(session_, *table, history);
  Adopt(*plan, std::move(table), rows);
  return plan;
}

Plan Planner::Borrow(const std::string& table, Fingerprint history) {
  Plan plan = DescribeTable(session_, table, history);
  Adopt(*plan, std::make_shared<std::string>(table),
        std::stoull(*Value("SELECT count(*) FROM " + table)));
  return plan;
}

void Planner::Copy(Node& borrowed) {
  borrowed.table = Keep("FROM " + *borrowed.table, 0)->table;
}

void Planner::Adopt(Node& node, std::shared_ptr<const std::string> table, uint64_t rows) {
  node.table = std::move(table);
  node.rows = rows;
  node.bytes = rows * node.columns.size() * kBytesPerValue;
  node.work = Work::kRelabels;
  node.recipe = {};
  node.source.reset();
  node.inputs.clear();
  node.input_columns.clear();
}

// They are in a catalog of their own, where the user's SQL does not come across them.
std::shared_ptr<const std::string> Planner::NewTable() {
  if (tables_made_ == 0) Execute("ATTACH IF NOT EXISTS ':memory:' AS lakelet_kept");
  return tables_.emplace_back(
      std::make_shared<std::string>(fmt::format("lakelet_kept.main.rows_{}", ++tables_made_)));
}

void Planner::DropUnused() {
  for (size_t index = tables_.size(); index-- > 0;) {
    if (tables_[index].use_count() > 1) continue;
    engine::DropStored(session_, *tables_[index]);
    tables_.erase(tables_.begin() + static_cast<ptrdiff_t>(index));
  }
}

uint64_t Planner::MemoryLimit() {
  const auto bytes = Value("SELECT try(parse_formatted_bytes(current_setting('memory_limit')))");
  return bytes ? std::stoull(*bytes) : UINT64_MAX;
}

}  // namespace lakelet::table
