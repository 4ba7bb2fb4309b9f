// `cache` comes in stages, since the language runs the function between them. A result is one
// Parquet file, whose metadata lists the inputs that it came from.

#include <algorithm>
#include <chrono>

#include "render/escape.h"
#include "storage/storage.h"
#include "table/call.h"
#include "table/outputs.h"
#include "table/sources.h"

namespace lakelet::table {
namespace {

// A key names the version of the format, and what its value holds.
constexpr std::string_view kInputKey = "lakelet.cache.1.input";
constexpr std::string_view kColumnKey = "lakelet.cache.1.wide";
constexpr std::string_view kMarkKey = "lakelet.cache.1.saved";

std::string PathOf(Call& call) {
  constexpr size_t kNameBytes = 100;
  std::string name = call.request.table.substr(0, kNameBytes);
  std::ranges::replace_if(name, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
  const Fingerprint code = Mix(Mix(0, call.request.table), call.arguments.Text("code"));
  return fmt::format(".sda-cache/{}.{:016x}.parquet", name, code);
}

void Say(Call& call, std::string_view what) {
  if (!call.settings.cache_verbose) return;
  call.reply.printed =
      render::PrintableLine(fmt::format("{}: {}", call.request.table, what)) + "\n";
}

struct Entry {
  std::optional<int64_t> saved;  // in milliseconds since 1970
  Inputs inputs;
  Names wide_integers;
};

int64_t Now() {
  using std::chrono::milliseconds;
  return duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// A file that is missing or damaged has no `saved`.
Entry ReadEntry(Call& call, const std::string& path) {
  Entry entry;
  try {
    const std::string query = "SELECT decode(key), decode(value) FROM parquet_kv_metadata({})";
    for (const auto& row :
         call.planner.Execute(fmt::format(fmt::runtime(query), Quote(path))).ReadAll()) {
      const std::string& value = *row[1];
      if (*row[0] == kMarkKey) entry.saved = std::stoll(value);
      if (row[0]->starts_with(kColumnKey)) entry.wide_integers.push_back(value);
      if (!row[0]->starts_with(kInputKey)) continue;
      entry.inputs[{Input::Kind{value.at(0)}, value.substr(17)}] =
          std::stoull(value.substr(1, 16), nullptr, 16);
    }
  } catch (const std::exception&) {
    call.planner.ThrowIfInterrupted();
    return {};
  }
  return entry;
}

void Load(Call& call, const std::string& path, const Entry& entry) {
  for (const auto& [input, fingerprint] : entry.inputs) call.tables.Note(input);
  const Plan file =
      call.planner.Open("cache", OpenFiles({.paths = {path},
                                            .kind = FileKind::kParquet,
                                            .temp_dir = call.settings.engine.temp_dir}));
  Changes casts;
  for (const std::string& name : entry.wide_integers) {
    casts.emplace_back(name, QuoteName(name) + "::HUGEINT");
  }
  const auto write = [casts](Step& step) {
    step.work = Work::kRelabels;
    return step.In().Select(casts);
  };
  call.Assign(call.planner.Extend({.call = "cache", .write = write}, {file}));
}

// Loads the table from the cache if it can, and replies whether it did.
void Begin(Call& call) {
  const std::string path = PathOf(call);
  const bool expires = call.arguments.Find("ttl") != nullptr;
  const double ttl = expires ? call.arguments.Number("ttl", 0) : 0;
  call.arguments.Finish();
  const Entry entry = ReadEntry(call, path);
  std::string fault = entry.saved ? "" : "nothing is cached";
  if (entry.saved && expires && static_cast<double>(Now() - *entry.saved) >= ttl * 1000) {
    fault = "the cache has expired";
  }
  for (const auto& [input, fingerprint] : entry.inputs) {
    if (call.tables.FingerprintOf(input) != fingerprint) fault = input.name + " has changed";
  }
  if (fault.empty()) {
    Load(call, path, entry);
  } else {
    call.tables.BeginNoting(path);
  }
  Say(call, fault.empty() ? "loaded from the cache" : fault + ", so the function runs");
  call.reply.value = {fault.empty()};
}

void Save(Call& call) {
  const std::string path = PathOf(call);
  if (call.tables.Has(call.request.table)) call.Table();  // an input, if the function left it alone
  Entry entry{.inputs = call.tables.EndNoting(path)};
  if (!call.tables.Has(call.request.table)) return Say(call, "there is no data to cache");
  WriteInOneStep(path, [&](const std::string& draft) {
    call.planner.Read(call.Table(), Extent::kEverything, [&](const Relation& in) {
      Names pairs = {fmt::format("'{}': '{}'", kMarkKey, Now())};
      // As bytes, in which a backslash is no escape.
      const auto add = [&](std::string_view key, const std::string& value) {
        pairs.push_back(fmt::format("'{}{}': encode({})", key, pairs.size(), Quote(value)));
      };
      for (const auto& [input, fingerprint] : entry.inputs) {
        add(kInputKey,
            fmt::format("{}{:016x}{}", static_cast<char>(input.kind), fingerprint, input.name));
      }
      entry.wide_integers.clear();
      for (const Column& column : in.columns) {
        if (column.type == "HUGEINT")
          add(kColumnKey, entry.wide_integers.emplace_back(column.name));
      }
      call.planner.Execute(fmt::format("COPY ({}) TO {} (FORMAT parquet, KV_METADATA {{{}}})",
                                       ParquetQuery(in), Quote(draft), Commas(pairs)));
    });
  });
  // So that this run goes on with just what the next will have.
  Load(call, path, entry);
  Say(call, "saved in the cache");
}

}  // namespace

void AddCacheVerbs(Verbs& verbs) {
  verbs.Add("cache", [](Call& call) {
    const std::string stage = call.arguments.Choice("stage", {"begin", "save", "abandon"});
    if (stage == "begin") return Begin(call);
    if (stage == "save") return Save(call);
    call.tables.EndNoting(PathOf(call));
  });
}

}  // namespace lakelet::table
