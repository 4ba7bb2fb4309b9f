// Loading files, URLs, Delta tables and frames.

#include <algorithm>
#include <random>

#include "storage/scratch_folder.h"
#include "storage/storage.h"
#include "table/call.h"
#include "table/download.h"
#include "table/sources.h"

namespace lakelet::table {
namespace {

namespace fs = std::filesystem;
using TextPairs = std::vector<std::pair<std::string, std::string>>;

// Options of the reader's SQL function. Those that the user left out keep its defaults.
struct ReaderOptions {
  void AddFlag(std::string_view ours, std::string_view theirs, std::string& to) const {
    if (arguments.Find(ours) != nullptr)
      to += fmt::format(", {} := {}", theirs, arguments.Flag(ours));
  }
  void AddText(std::string_view ours, std::string_view theirs, std::string& to) const {
    if (arguments.Find(ours) == nullptr) return;
    to += fmt::format(", {} := {}", theirs, Quote(arguments.Text(ours)));
  }

  std::string For(FileKind kind) const {
    std::string any;
    std::string grid = fmt::format(", header := {}", arguments.Flag("header", true));
    std::string csv;
    std::string json;
    std::string excel;
    AddFlag("unifyColumns", "union_by_name", any);
    AddFlag("allText", "all_varchar", grid);
    AddFlag("ignoreErrors", "ignore_errors", grid);
    AddFlag("ignoreErrors", "ignore_errors", json);
    if (const auto skip = arguments.OptionalInteger("skip"))
      grid += fmt::format(", skip := {}", *skip);
    AddFlag("autoDetect", "auto_detect", csv);
    AddText("delim", "delim", csv);
    AddFlag("nullPadding", "null_padding", csv);
    AddFlag("strict", "strict_mode", csv);
    AddText("encoding", "encoding", csv);
    AddText("sheet", "sheet", excel);
    AddFlag("records", "records", json);
    const std::string compression = arguments.Choice("compression", {"none", "gzip", "zstd"});
    if (compression != "none")
      (kind == FileKind::kJson ? json : csv) += ", compression := " + Quote(compression);
    const std::string format =
        arguments.Choice("jsonFormat", {"auto", "unstructured", "newline_delimited", "array"});
    // Types must hold for every row, and a key that comes late must not be lost.
    json += ", sample_size := -1, maximum_sample_files := -1, format := " + Quote(format);
    if (kind == FileKind::kParquet) return any;
    if (kind == FileKind::kJson) return any + json;
    return any + grid + (kind == FileKind::kCsv ? csv : excel);
  }

  Arguments& arguments;
};

std::string TypesOption(std::string_view option, const TextPairs& types) {
  Names members;
  for (const auto& [name, type] : types) members.push_back(Quote(name) + ": " + Quote(type));
  return fmt::format(", {} := {{{}}}", option, Commas(members));
}

// The types are for the columns of those names or, if they are as many as the file has but under
// other names, for its columns in order.
std::string DeclaredTypes(Call& call, FileReading reading, const TextPairs& types) {
  const std::string query = OpenFiles(std::move(reading))->Query(call.planner.Session());
  const Relation found{.columns = call.planner.Execute(query + " LIMIT 1").Columns()};
  const auto is_there = [&](const auto& type) { return found.Look(type.first) != nullptr; };
  if (!std::ranges::all_of(types, is_there) && types.size() == found.columns.size()) {
    return TypesOption("columns", types);
  }
  for (const auto& [name, type] : types) found.Find(name);
  return TypesOption("types", types);
}

// Finds or downloads the files, into a folder that it creates if need be.
FileReading Gather(Call& call, const Names& patterns,
                   std::optional<storage::ScratchFolder>& downloads) {
  FileReading reading{.temp_dir = call.settings.engine.temp_dir};
  for (const std::string& pattern : patterns) {
    if (!IsUrl(pattern)) {
      call.tables.Note({Input::Kind::kFiles, pattern});
      for (const std::string& path : FindFiles(pattern)) {
        reading.paths.push_back(path);
        reading.labels.push_back(path);
      }
      continue;
    }
    if (!downloads) downloads.emplace(reading.temp_dir);
    constexpr size_t kNameBytes = 100;
    std::string name = fs::path(ShownUrl(pattern)).filename();
    name.erase(0, name.size() - std::min(name.size(), kNameBytes));
    const fs::path path = downloads->Path() / fmt::format("{}-{}", reading.paths.size(), name);
    Download(call.settings.host.downloader, pattern, path,
             [&] { call.planner.ThrowIfInterrupted(); });
    reading.paths.push_back(path);
    reading.labels.push_back(ShownUrl(pattern));
    reading.is_temporary = true;
  }
  return reading;
}

FileKind KindOf(const FileReading& reading, const std::string& type, const Arguments& arguments) {
  if (type == "json") return FileKind::kJson;
  if (type == "parquet") return FileKind::kParquet;
  if (type == "excel") return FileKind::kExcel;
  if (type != "auto") return FileKind::kCsv;
  const std::optional<FileKind> kind = KindOfFile(reading.paths[0]);
  if (!kind) {
    storage::LocalStorage().Open(reading.paths[0]);  // a missing file is the likelier fault
    throw Error(ErrorKind::kUsage, "The name '{}' does not tell what kind of file it is. Pass {}",
                reading.labels[0], arguments.Spell("fileType"));
  }
  for (size_t index = 0; index < reading.paths.size(); ++index) {
    if (KindOfFile(reading.paths[index]).value_or(*kind) == *kind) continue;
    throw Error(ErrorKind::kInvalidData,
                "'{}' and '{}' are different kinds of file. Load them apart", reading.labels[0],
                reading.labels[index]);
  }
  return *kind;
}

Plan OpenDeltaTable(Call& call, const std::string& table, std::optional<int64_t> version) {
  IsUrl(table);
  call.tables.Note({Input::Kind::kDelta, table});
  return call.planner.Open(call.request.verb, OpenDelta(call.planner.Session(), table, version));
}

bool NamesDeltaTable(Call& call, const std::string& name) {
  CheckName(name);
  if (IsUrl(name)) return false;
  storage::Storage& disk = storage::LocalStorage();
  if (disk.Examine(name)) return disk.Examine(name + "/_delta_log").has_value();
  const bool could_be_name = name.find_first_of("/*?") == std::string::npos && !KindOfFile(name);
  return could_be_name && FingerprintOfDelta(call.planner.Session(), name) != 0;
}

// The types need hold only for these rows, and creating the table from them would read all the
// rest.
Plan FirstRows(Planner& planner, const Plan& all, int64_t limit) {
  Plan first;
  planner.Read(all, Extent::kEverything, [&](const Relation& in) {
    first = planner.Keep("FROM " + Relation::Stub(in.columns).sql + " LIMIT 0", 0);
    planner.Execute(fmt::format("INSERT INTO {} FROM {} LIMIT {}", *first->table, in.sql, limit));
  });
  Plan counted = planner.Borrow(*first->table, Mix(all->history, limit));
  counted->table = first->table;
  return counted;
}

// The reader leaves a column of numbers and texts as JSON, in which each text keeps its quotes.
Plan WithMixedAsText(Call& call, const Plan& plan) {
  Changes changes;
  for (const Column& column : call.planner.Shape(plan).columns) {
    if (column.type != "JSON") continue;
    const std::string name = QuoteName(column.name);
    std::optional<std::string> nested;
    call.planner.Read(plan, Extent::kWholeColumns, [&](const Relation& in) {
      nested = call.planner.Value(fmt::format(
          "SELECT count(*) FROM {} WHERE json_type({}) IN ('OBJECT', 'ARRAY')", in.sql, name));
    });
    if (nested == "0") changes.emplace_back(column.name, "(" + name + " ->> '$')");
  }
  if (changes.empty()) return plan;
  return call.Extend([changes](Step& step) { return step.In().Select(changes); }, {plan});
}

void Load(Call& call, const Names& patterns) {
  Arguments& arguments = call.arguments;
  const std::string type =
      arguments.Choice("fileType", {"auto", "csv", "dsv", "json", "parquet", "excel", "delta"});
  Names columns = arguments.OptionalTexts("columns");
  CheckDistinct(columns);
  const std::optional<int64_t> limit = arguments.OptionalInteger("limit");
  const bool adds_filename = arguments.Flag("fileName");
  TextPairs types;
  if (arguments.Find("columnTypes") != nullptr) types = arguments.TextsByName("columnTypes");
  for (auto& [name, column_type] : types) column_type = SqlType(column_type);
  const ReaderOptions options{arguments};
  options.For(FileKind::kCsv);
  arguments.Finish();

  Plan plan;
  bool is_json = false;
  if (patterns.size() == 1 &&
      (type == "delta" || (type == "auto" && NamesDeltaTable(call, patterns[0])))) {
    plan = OpenDeltaTable(call, patterns[0], std::nullopt);
  } else {
    std::optional<storage::ScratchFolder> downloads;
    FileReading reading = Gather(call, patterns, downloads);
    reading.kind = KindOf(reading, type, arguments);
    reading.options = options.For(reading.kind);
    reading.is_all_text = arguments.Flag("allText") && types.empty();
    if (!types.empty() && (reading.kind == FileKind::kCsv || reading.kind == FileKind::kExcel)) {
      reading.options += DeclaredTypes(call, reading, std::exchange(types, {}));
    }
    reading.adds_filename = adds_filename;
    is_json = reading.kind == FileKind::kJson;
    plan = call.planner.Open(call.request.verb, OpenFiles(std::move(reading)));
  }
  if (limit) plan = FirstRows(call.planner, plan, *limit);
  if (is_json) plan = WithMixedAsText(call, plan);
  if (columns.empty() && types.empty()) return call.Assign(plan);

  const auto write = [columns, types](Step& step) {
    Relation in = step.In();
    Changes casts;
    for (const auto& [name, column_type] : types) {
      casts.emplace_back(name, in.Quoted(name) + "::" + column_type);
    }
    step.work = casts.empty() ? Work::kRelabels : Work::kMayFail;
    return fmt::format("SELECT {} FROM ({})", columns.empty() ? "*" : Commas(in.Quoted(columns)),
                       in.Select(casts));
  };
  call.Assign(call.Extend(write, {plan}));
}

void LoadDelta(Call& call) {
  const std::string table = call.arguments.Name("table");
  const std::optional<int64_t> version = call.arguments.OptionalInteger("version");
  call.arguments.Finish();
  call.Assign(OpenDeltaTable(call, table, version));
}

// The frame is copied, since its owner may go on to change it.
void LoadFrame(Call& call) {
  if (!call.request.create_view) throw Error(ErrorKind::kUnsupported, "There is no such method");
  call.request.create_view(call.planner.Session(), "lakelet:frame");
  const Plan plan = call.planner.Keep(R"(FROM "lakelet:frame")", std::random_device()());
  call.planner.Execute(R"(DROP VIEW "lakelet:frame")");
  call.Assign(plan);
}

}  // namespace

void AddLoadVerbs(Verbs& verbs) {
  verbs.Add("loadData", [](Call& call) { Load(call, call.arguments.Texts("files")); });
  verbs.Add("loadDataFromDirectory",
            [](Call& call) { Load(call, {call.arguments.Text("directory")}); });
  verbs.Add("loadDelta", LoadDelta);
  verbs.Add("loadFrame", LoadFrame);
}

}  // namespace lakelet::table
