#include <algorithm>

#include "render/write.h"
#include "storage/storage.h"
#include "table/call.h"
#include "table/download.h"
#include "table/outputs.h"
#include "table/sources.h"

namespace lakelet::table {
namespace {

void WriteDelta(Call& call, const std::string& table, const std::string& mode,
                const Names& partitions) {
  call.arguments.Finish();
  if (IsUrl(table)) throw Error(ErrorKind::kUnsupported, "A URL cannot be written to");
  const Plan& plan = call.Table();
  const Names keys = call.Shape().Quoted(partitions);
  // A commit cannot be taken back and made again.
  call.planner.Settle(plan);
  const Relation rows = call.planner.Fix(plan);
  const std::string target = DeltaTableSql(table);
  const bool exists = FingerprintOfDelta(call.planner.Session(), table) != 0;
  if (exists && mode == "create") {
    throw Error(ErrorKind::kUsage,
                "The Delta table '{}' exists. Pass the mode 'append' or 'overwrite'", table);
  }
  if (exists && mode == "append") {
    call.planner.Execute(fmt::format("INSERT INTO {} BY NAME FROM {}", target, rows.sql));
  } else {
    call.planner.Execute(
        fmt::format("CREATE {}TABLE {}{} AS FROM {}", exists ? "OR REPLACE " : "", target,
                    keys.empty() ? "" : " PARTITIONED BY (" + Commas(keys) + ")", rows.sql));
  }
  call.reply.value = {call.request.table};
}

// As JavaScript's `toISOString` writes them.
Relation WithIsoDates(Relation in) {
  Changes changes;
  for (const Column& column : in.columns) {
    if (!IsMoment(column) || FamilyOf(column) == Family::kTime) continue;
    changes.emplace_back(
        column.name,
        fmt::format("strftime({}::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%gZ')", QuoteName(column.name)));
  }
  in.sql = "(" + in.Select(changes) + ")";
  return in;
}

std::string AsArrays(const Relation& in) {
  Changes lists;
  for (const Column& column : in.columns) {
    lists.emplace_back(column.name, fmt::format("coalesce(list({} ORDER BY {}), [])",
                                                QuoteName(column.name), kRow));
  }
  return fmt::format("SELECT {} FROM {}", in.List(lists), in.Numbered());
}

// Our encoder is quicker than COPY, but takes a result, and one over guessed types is held whole.
bool StreamsAsResult(const Plan& plan) {
  return !(plan->source && plan->source->types_are_guessed) &&
         std::ranges::all_of(plan->inputs, StreamsAsResult);
}

void EncodeCsv(Call& call, const std::string& query, const std::string& path) {
  storage::LocalStorage().Delete(path);  // from an earlier attempt
  const auto file = storage::LocalStorage().CreateStream(path);
  engine::Result result = call.planner.Execute(query);
  render::Write(result, {.format = render::Format::kCsv, .threads = call.settings.engine.threads},
                [&](std::string_view text) { file->Append(text); });
}

void WriteData(Call& call) {
  Arguments& arguments = call.arguments;
  std::string path = arguments.Name("file");
  const bool compress = arguments.Flag("compression");
  const bool as_arrays = arguments.Flag("dataAsArrays");
  const bool iso_dates = arguments.Flag("formatDates");
  const bool to_delta = arguments.Choice("fileType", {"auto", "delta"}) == "delta";
  arguments.Finish();
  call.reply.value = {call.request.table};
  IsUrl(path);
  if (to_delta || storage::LocalStorage().Examine(path + "/_delta_log")) {
    return WriteDelta(call, path, "overwrite", {});
  }
  if (IsDatabaseFile(path))
    return WriteDatabase(call, {call.tables.NameOf(call.request.table)}, path);
  const std::optional<FileKind> kind = KindOfFile(path);
  if (!kind || kind == FileKind::kExcel) {
    throw Error(ErrorKind::kUsage,
                "'{}' must end in .csv, .tsv, .json, .jsonl, .parquet, .db or .sqlite. For a Delta "
                "table, use {}",
                path, arguments.Spell("writeDelta"));
  }
  if (as_arrays && kind != FileKind::kJson) {
    throw Error(ErrorKind::kUsage, "{} is only for JSON", arguments.Spell("dataAsArrays"));
  }

  std::string options = compress ? "FORMAT parquet, COMPRESSION zstd" : "FORMAT parquet";
  if (kind != FileKind::kParquet) {
    const bool is_packed = path.ends_with(".gz") || path.ends_with(".zst");
    std::filesystem::path plain = path;
    if (is_packed) plain.replace_extension();
    const std::string extension = Unspelled(plain.extension().string());
    if (compress && !is_packed) path += ".gz";
    options =
        kind == FileKind::kJson
            ? fmt::format("FORMAT json, ARRAY {}", extension == ".json" && !as_arrays)
            : fmt::format("FORMAT csv, HEADER, DELIMITER '{}'", extension == ".tsv" ? '\t' : ',');
  }
  WriteInOneStep(path, [&](const std::string& draft) {
    call.planner.Read(call.Table(), Extent::kEverything, [&](const Relation& in) {
      const Relation rows = iso_dates && kind != FileKind::kParquet ? WithIsoDates(in) : in;
      std::string query = kind == FileKind::kParquet ? ParquetQuery(rows) : "FROM " + rows.sql;
      if (as_arrays) query = AsArrays(rows);
      if (path.ends_with(".csv") && StreamsAsResult(call.Table()))
        return EncodeCsv(call, query, draft);
      call.planner.Execute(fmt::format("COPY ({}) TO {} ({})", query, Quote(draft), options));
    });
  });
}

}  // namespace

void AddWriteVerbs(Verbs& verbs) {
  verbs.Add("writeData", WriteData);
  verbs.Add("writeDelta", [](Call& call) {
    Arguments& arguments = call.arguments;
    WriteDelta(call, arguments.Name("table"),
               arguments.Choice("mode", {"create", "append", "overwrite"}),
               arguments.OptionalTexts("partitionBy"));
  });
}

}  // namespace lakelet::table
