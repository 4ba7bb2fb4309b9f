#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "table/planner.h"
#include "table/user_sql.h"

namespace lakelet::table {

// Something outside a piece of work that its result depends on.
struct Input {
  enum class Kind : char { kFiles = 'f', kDelta = 'd', kTable = 't' };

  auto operator<=>(const Input&) const = default;

  Kind kind;
  std::string name;
};

using Inputs = std::map<Input, Fingerprint>;

// The tables of one database, by name, and how the user's own SQL sees them: as views of their
// plans, or as real tables in `catalog` if it may change them.
class Tables {
 public:
  Tables(Planner& planner, std::string catalog);

  bool Has(const std::string& name) const { return entries_.contains(name); }
  Names AllNames() const;
  // The name as it was first written. Throws, naming the tables that there are, if there is none.
  const std::string& NameOf(const std::string& name) const;
  const Plan& Get(const std::string& name);
  void Set(const std::string& name, Plan plan);
  void Remove(const std::string& name);

  // Calls `work` while the tables that `sql` names can be read.
  void WithViews(const std::string& sql, const std::function<void()>& work);
  void RunScript(const std::string& sql, const std::function<void(engine::Result&)>& on_result);

  // Makes every table a real one, for a catalog that is a file.
  void PublishAll();
  Names RealTablesOf(const std::string& catalog);
  // Takes up the real tables of the catalog that are not yet known.
  void Discover(Fingerprint history);

  // Between these, every input that is used is noted.
  void BeginNoting(const std::string& key) { notes_[key] = {}; }
  Inputs EndNoting(const std::string& key);
  void Note(const Input& input);
  Fingerprint FingerprintOf(const Input& input);

 private:
  struct IgnoringCase {
    bool operator()(const std::string& left, const std::string& right) const;
  };
  struct Entry {
    Plan plan;
    bool is_real = false;          // whether the catalog has a table of this name, however old
    std::weak_ptr<Node> borrowed;  // the plan that reads that table
  };
  struct Notes {
    Inputs inputs;
    std::set<std::string, IgnoringCase> own_tables;
  };

  std::string RealName(const std::string& name) const;
  void Release(Entry& entry);
  void Publish(const std::string& name);
  void Borrow(const std::string& name, Fingerprint history);
  void WithViews(const Mentions& mentions, const std::function<void()>& work);
  void TakeUpChanges(const Names& changed, Fingerprint history);

  Planner& planner_;
  std::string catalog_;
  std::map<std::string, Entry, IgnoringCase> entries_;
  std::map<std::string, Notes> notes_;
  Names named_by_views_;
};

}  // namespace lakelet::table
