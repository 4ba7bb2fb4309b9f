#include "table/tables.h"

#include <strings.h>

#include <algorithm>

#include "table/error.h"
#include "table/sources.h"

namespace lakelet::table {
namespace {

// Runs `after` once `work` has ended either way. The error of `work` comes first.
void Finally(const std::function<void()>& work, const std::function<void()>& after) {
  try {
    work();
  } catch (...) {
    try {
      after();
    } catch (const Error&) {
      // Most likely the same fault again.
    }
    throw;
  }
  after();
}

bool Contains(const Names& names, const std::string& name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return SameName(each, name); });
}

}  // namespace

bool Tables::IgnoringCase::operator()(const std::string& left, const std::string& right) const {
  return strcasecmp(left.c_str(), right.c_str()) < 0;
}

Tables::Tables(Planner& planner, std::string catalog)
    : planner_(planner), catalog_(std::move(catalog)) {
  // USE would need the grammar of Delta's statements, which takes 8 ms to compile.
  planner_.Execute("SET schema = " + Quote(catalog_ + ".main"));
}

Names Tables::AllNames() const {
  Names names;
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

const std::string& Tables::NameOf(const std::string& name) const {
  if (const auto entry = entries_.find(name); entry != entries_.end()) return entry->first;
  Names names = AllNames();
  for (std::string& each : names) each = QuoteName(each);
  throw TableError(Fault::kUnknownName, "No data has been loaded into a table {}. {}{}",
                   QuoteName(name), names.empty() ? "There are no tables yet" : "The tables are ",
                   Commas(names));
}

const Plan& Tables::Get(const std::string& name) {
  const Plan& plan = entries_.at(NameOf(name)).plan;
  Note({Input::Kind::kTable, name});
  return plan;
}

void Tables::Set(const std::string& name, Plan plan) {
  CheckName(name);
  entries_[name].plan = std::move(plan);
  for (auto& [key, notes] : notes_) notes.own_tables.insert(name);
}

void Tables::Remove(const std::string& name) {
  Entry entry = std::move(entries_.extract(NameOf(name)).mapped());
  entry.plan.reset();
  Release(entry);
  if (entry.is_real) planner_.Execute("DROP TABLE IF EXISTS " + RealName(name));
}

std::string Tables::RealName(const std::string& name) const {
  return fmt::format("{}.main.{}", catalog_, QuoteName(name));
}

// Plans that still read the real table get a copy, so that it is free to change.
void Tables::Release(Entry& entry) {
  if (const Plan borrowed = entry.borrowed.lock()) {
    const bool is_shared = borrowed.use_count() > (borrowed == entry.plan ? 2 : 1);
    if (is_shared) planner_.Copy(*borrowed);
  }
  entry.borrowed.reset();
}

void Tables::Borrow(const std::string& name, Fingerprint history) {
  Set(name, planner_.Borrow(RealName(name), history));
  Entry& entry = entries_.at(name);
  entry.is_real = true;
  entry.borrowed = entry.plan;
}

void Tables::Publish(const std::string& name) {
  Entry& entry = entries_.at(name);
  const bool is_current = Get(name) == entry.borrowed.lock();
  Release(entry);
  if (!is_current) {
    entry.is_real = true;
    planner_.Read(entry.plan, Extent::kEverything, [&](const Relation& rows) {
      planner_.Execute(
          fmt::format("CREATE OR REPLACE TABLE {} AS FROM {}", RealName(name), rows.sql));
    });
  }
  Borrow(name, entry.plan->history);
}

void Tables::PublishAll() {
  for (const std::string& name : AllNames()) Publish(name);
}

void Tables::Discover(Fingerprint history) {
  TakeUpChanges({}, history);
}

Names Tables::RealTablesOf(const std::string& catalog) {
  const std::string query =
      "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main' AND database_name = ";
  Names names;
  for (const auto& row : planner_.Execute(query + Quote(catalog)).ReadAll())
    names.push_back(*row[0]);
  return names;
}

void Tables::TakeUpChanges(const Names& changed, Fingerprint history) {
  const Names real = RealTablesOf(catalog_);
  for (const std::string& name : real) {
    if (!Has(name) || Contains(changed, name)) Borrow(name, history);
  }
  for (const std::string& name : changed) {
    if (!Contains(real, name)) entries_.erase(name);
  }
}

void Tables::WithViews(const std::string& sql, const std::function<void()>& work) {
  WithViews(FindMentions(sql), work);
}

void Tables::WithViews(const Mentions& mentions, const std::function<void()>& work) {
  for (const std::string& text : mentions.texts) {
    if (!notes_.empty() && KindOfFile(text)) Note({Input::Kind::kFiles, text});
  }
  Names viewed;
  Finally(
      [&] {
        for (const auto& [name, entry] : entries_) {
          const bool is_named = Contains(mentions.names, name) || Contains(named_by_views_, name);
          if ((!is_named && !mentions.lists_tables) || Get(name) == entry.borrowed.lock()) continue;
          const Relation rows = planner_.Fix(entry.plan);
          planner_.Execute(
              fmt::format("CREATE OR REPLACE TEMP VIEW {} AS FROM {}", QuoteName(name), rows.sql));
          viewed.push_back(name);
        }
        work();
      },
      [&] {
        for (const std::string& name : viewed) {
          planner_.Session().Execute("DROP VIEW IF EXISTS temp.main." + QuoteName(name));
        }
        for (const std::string& name : viewed) planner_.CheckSources(Get(name));
      });
}

void Tables::RunScript(const std::string& sql,
                       const std::function<void(engine::Result&)>& on_result) {
  const Mentions mentions = FindMentions(sql);
  if (mentions.leaves_transaction) {
    throw Error(ErrorKind::kUnsupported, "A transaction must begin and end in one call");
  }
  Fingerprint history = Mix(0, sql);
  for (const std::string& text : mentions.texts) {
    if (!mentions.only_reads && KindOfFile(text)) history = Mix(history, FingerprintOfFiles(text));
  }
  Names changed;
  for (const std::string& name : AllNames()) {
    if (Contains(mentions.names, name)) history = Mix(history, Get(name)->history);
    if (!Contains(mentions.targets, name)) continue;
    Publish(name);
    changed.push_back(name);
  }
  const auto run = [&] {
    try {
      planner_.ExecuteScript(sql, on_result);
    } catch (const Error&) {
      try {
        planner_.Session().Execute("ROLLBACK");
      } catch (const Error&) {
        // There was no transaction.
      }
      throw;
    }
  };
  Finally([&] { WithViews(mentions, run); },
          [&] {
            planner_.interrupted = false;  // what has been done must be taken up
            if (!mentions.only_reads || !changed.empty()) TakeUpChanges(changed, history);
          });
  if (mentions.defines_views && !mentions.only_reads) {
    named_by_views_.insert(named_by_views_.end(), mentions.names.begin(), mentions.names.end());
  }
}

Inputs Tables::EndNoting(const std::string& key) {
  auto notes = notes_.extract(key);
  return notes ? std::move(notes.mapped().inputs) : Inputs();
}

void Tables::Note(const Input& input) {
  for (auto& [key, notes] : notes_) {
    const bool is_own = input.kind == Input::Kind::kTable && notes.own_tables.contains(input.name);
    if (!is_own && !notes.inputs.contains(input)) notes.inputs[input] = FingerprintOf(input);
  }
}

Fingerprint Tables::FingerprintOf(const Input& input) {
  if (input.kind == Input::Kind::kFiles) return FingerprintOfFiles(input.name);
  if (input.kind == Input::Kind::kDelta) return FingerprintOfDelta(planner_.Session(), input.name);
  return Has(input.name) ? entries_.at(input.name).plan->history : 0;
}

}  // namespace lakelet::table
