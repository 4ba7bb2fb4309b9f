// COPY INTO, which is also what `lakelet load` runs.

#include <filesystem>

#include "catalog/mounts.h"
#include "delta/loaded_files.h"
#include "delta/paths.h"
#include "delta/schema_changes.h"
#include "delta/text.h"
#include "engine/delta/assignments.h"
#include "engine/delta/handlers.h"
#include "engine/delta/parquet_schema.h"
#include "engine/delta/table_writer.h"
#include "engine/delta/types.h"
#include "storage/find_files.h"

namespace lakelet::engine {
namespace {

// Databricks' names for the options of a reader, and DuckDB's.
constexpr auto kReaderOptions =
    std::to_array<std::pair<std::string_view, const char*>>({{"header", "header"},
                                                             {"sep", "sep"},
                                                             {"delimiter", "sep"},
                                                             {"quote", "quote"},
                                                             {"escape", "escape"},
                                                             {"nullValue", "nullstr"},
                                                             {"skipRows", "skip"},
                                                             {"encoding", "encoding"},
                                                             {"comment", "comment"}});

// Parquet declares its types, so there text for a number, or the reverse, is a mistake.
void CheckSameKind(const NamedType& stored, const delta::Field& column) {
  const auto kind = [](const LogicalType& type) {
    if (type.IsNumeric()) return LogicalTypeId::DOUBLE;
    return type.IsTemporal() ? LogicalTypeId::TIMESTAMP : type.id();
  };
  const LogicalType wanted = ToDuckDbType(column.type);
  if (stored.type.id() != LogicalTypeId::SQLNULL && wanted.id() != LogicalTypeId::VARIANT &&
      kind(ToDuckDbType(ToDeltaType(stored.type, stored.name))) != kind(wanted)) {
    throw Error(
        ErrorKind::kInvalidData,
        "Its column '{}' is {}, but the table's is {}. To convert it, use INSERT INTO ... SELECT",
        stored.name, stored.type.ToString(), wanted.ToString());
  }
}

class Loader {
 public:
  Loader(const Queries& queries, const command::CopyInto& copy)
      : queries_(queries), copy_(copy), format_(delta::Lower(copy.format)) {
    if (format_ != "csv" && format_ != "parquet" && format_ != "json" && format_ != "auto") {
      throw Error(ErrorKind::kUnsupported, "COPY INTO reads CSV, PARQUET and JSON, not {}",
                  copy.format);
    }
    for (const auto& [name, value] : copy.copy_options) {
      if (delta::SameName(name, "checkedFiles")) {
        checked_files_ = delta::ParseInteger(value);
        continue;
      }
      const bool on = Value(value).DefaultCastAs(LogicalType::BOOLEAN).GetValue<bool>();
      if (delta::SameName(name, "force")) {
        force_ = on;
      } else if (delta::SameName(name, "mergeSchema")) {
        evolve_ = on;
      } else {
        throw Error(ErrorKind::kUnsupported, "COPY_OPTIONS takes force and mergeSchema, not '{}'",
                    name);
      }
    }
  }

  // Fills in `paths_`, before anything is created.
  void FindFiles() {
    const std::string source =
        catalog::LocalPath(Lakehouse::Of(queries_.Context()).Names(), copy_.source.value_or(""));
    const std::string folder = copy_.source ? source + "/" : "";
    std::vector<std::string> patterns;
    for (const std::string& file : copy_.files)
      patterns.push_back(storage::EscapeGlob(folder + file));
    if (copy_.pattern) patterns.push_back(storage::EscapeGlob(folder) + *copy_.pattern);
    if (patterns.empty()) patterns.push_back(source);
    for (const storage::FoundFile& file :
         storage::FindFiles(patterns, [](std::string_view /*name*/) { return true; })) {
      if (!file.error.empty()) throw Error(ErrorKind::kNotFound, "{}", file.error);
      if (storage::LocalStorage().Open(file.path)->Size() == 0) {
        throw Error(ErrorKind::kInvalidData, "'{}' is empty. Remove it, or wait for its writer",
                    file.path);
      }
      paths_.push_back(file.path);
    }
  }

  Outcome Load(const std::shared_ptr<delta::Table>& table) {
    TableWriter writer(queries_, table, ReadSet::Of(queries_.Context()).Find(*table));
    delta::LoadedFiles loaded(writer.Transaction());
    std::vector<std::string> fresh;
    std::ranges::copy_if(paths_, std::back_inserter(fresh),
                         [&](const std::string& path) { return loaded.Add(path, force_); });

    int64_t rows = 0;
    if (!fresh.empty()) {
      has_many_ = fresh.size() > 1;
      std::vector<Columns> schemas;
      for (const std::string& path : fresh) {
        InFile(path, [&] { schemas.push_back(ColumnsOfFile(path)); });
      }
      Define(writer, fresh, schemas);
      std::vector<RowMapping> mappings;
      for (size_t i = 0; i < fresh.size(); ++i)
        InFile(fresh[i], [&] {
          mappings.push_back(
              Match(writer.Definition(), schemas[i], FormatOf(fresh[i]) == "parquet"));
        });
      for (size_t i = 0; i < fresh.size(); ++i) {
        Query query = Select({}, Reader(fresh[i], TextColumns(writer.Definition(), schemas[i])));
        InFile(fresh[i], [&] {
          rows += writer.Insert(std::move(query),
                                [&](const Columns& /*columns*/) { return mappings[i]; });
        });
      }
      loaded.Record();
      if (checked_files_ && *checked_files_ != delta::StampOfFiles(paths_)) {
        throw Error(ErrorKind::kIo,
                    "Nothing was loaded, because '{}'{} changed after it was checked. Try again "
                    "when its writer has finished",
                    paths_[0], paths_.size() > 1 ? " or another of the files" : "");
      }
      writer.Commit(
          {"COPY INTO", {}, {{"numOutputRows", rows}, {"numLoadedFiles", std::ssize(fresh)}}});
    }
    return Figures({{"num_affected_rows", rows},
                    {"num_inserted_rows", rows},
                    {"num_loaded_files", std::ssize(fresh)},
                    {"num_skipped_files", std::ssize(paths_) - std::ssize(fresh)}});
  }

 private:
  static void InFile(const std::string& path, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      throw Error(error.Kind(), "Cannot load '{}': {}", path, error.what());
    }
  }

  // AUTO goes by a file's name.
  std::string FormatOf(const std::string& path) const {
    if (format_ != "auto") return format_;
    std::filesystem::path name = delta::Lower(path);
    if (name.extension() == ".gz" || name.extension() == ".zst") name = name.stem();
    const std::string extension = name.extension();
    if (extension == ".csv" || extension == ".tsv" || extension == ".txt" ||
        extension.starts_with(".xls"))
      return "csv";
    return extension == ".json" || extension == ".jsonl" || extension == ".ndjson" ? "json"
                                                                                   : "parquet";
  }

  // The types of a CSV file may be a guess. All its rows are then read, and if the guess does not
  // hold the statement is run again.
  Columns ColumnsOfFile(const std::string& path) const {
    Query query = Select({}, Reader(path, {}));
    return FormatOf(path) == "csv" ? queries_.Bind(std::move(query))
                                   : queries_.Describe(std::move(query));
  }

  // The columns of a file that the table keeps as text, which a CSV file must not read as numbers.
  static duckdb::child_list_t<Value> TextColumns(const delta::Definition& table,
                                                 const Columns& file) {
    duckdb::child_list_t<Value> types;
    const ColumnPositions positions(table);
    for (const NamedType& column : file) {
      const bool text = positions.Column(column.name).type.id == delta::TypeId::kString;
      if (text && column.type.id() != LogicalTypeId::VARCHAR)
        types.emplace_back(Identifier(column.name), Value("VARCHAR"));
    }
    return types;
  }

  // Reads a file with INT96 timestamps as a table's own would be read. Null for any other file.
  Relation Int96Reader(const std::string& path) const {
    const parquet::Footer footer =
        parquet::FooterReader().Read(*storage::LocalStorage().Open(path));
    if (std::ranges::count(footer.schema->columns, parquet::Physical::kInt96,
                           &parquet::Column::physical) == 0)
      return nullptr;
    const auto file = std::make_shared<delta::DataFile>(
        delta::DataFile{.path = delta::AbsoluteUri(delta::CanonicalRoot(path))});
    return ScanRelation({.root = path,
                         .definition = std::make_shared<delta::Definition>(
                             delta::Definition{.schema = SchemaOfFile(queries_, footer)}),
                         .files = std::make_shared<delta::Files>(1, file)},
                        "file");
  }

  Relation Reader(const std::string& path, duckdb::child_list_t<Value> text_columns) const {
    const std::string format = FormatOf(path);
    if (Relation scan = format == "parquet" ? Int96Reader(path) : nullptr) return scan;
    Exprs arguments = ListOf(Constant(storage::EscapeGlob(path)),
                             Named("hive_partitioning", Constant(Value(false))));
    for (const auto& [name, value] : copy_.format_options) {
      if (delta::SameName(name, "inferSchema") || delta::SameName(name, "mergeSchema") ||
          delta::SameName(name, "multiLine"))
        continue;
      const auto known = std::ranges::find_if(kReaderOptions, [&name = name](const auto& each) {
        return delta::SameName(each.first, name);
      });
      if (known == kReaderOptions.end() && format != "csv")
        throw Error(ErrorKind::kUnsupported, "The format option '{}' is not supported", name);
      // The CSV scanner takes its own options too, and refuses any other.
      arguments.push_back(
          Named(known == kReaderOptions.end() ? name.c_str() : known->second, Constant(value)));
    }
    // Or else each file in turn would have the statement run again.
    const auto is_sample_size = [](const auto& option) {
      return delta::SameName(option.first, "sample_size");
    };
    if (format == "csv" && has_many_ && std::ranges::none_of(copy_.format_options, is_sample_size))
      arguments.push_back(Named("sample_size", Constant(-1)));
    if (format == "csv" && !text_columns.empty())
      arguments.push_back(Named("types", Constant(Value::STRUCT(std::move(text_columns)))));
    return TableCall(("read_" + format).c_str(), std::move(arguments));
  }

  // A new table has the first file's columns, each wide enough for all the files.
  void Define(TableWriter& writer, const std::vector<std::string>& paths,
              const std::vector<Columns>& schemas) const {
    delta::Definition table = writer.Snapshot() ? writer.Definition() : delta::Definition::Empty();
    const bool is_new = table.schema.fields.empty();
    if (!is_new && !evolve_) return;
    for (size_t i = 0; i < paths.size(); ++i) {
      InFile(paths[i], [&] {
        const delta::NameIndex names(table.schema.fields, &delta::Field::name);
        for (const NamedType& column : schemas[i]) {
          const delta::Field field =
              delta::PlainField(column.name, ToDeltaType(column.type, column.name));
          const std::optional<size_t> place = names.Find(column.name);
          delta::Field* known = place ? &table.schema.fields[*place] : nullptr;
          const bool from_text =
              FormatOf(paths[i]) == "csv" && known != nullptr &&
              (field.type.id == delta::TypeId::kString ||
               (known->type.IsInteger() && field.type.id == delta::TypeId::kDouble));
          if (is_new && known != nullptr && (from_text || delta::CanWiden(known->type, field.type)))
            known->type = field.type;
          if (i == 0 || evolve_) delta::MergeColumn(table, place, field);
        }
      });
    }
    if (is_new || delta::TypeJson(table.schema) != delta::TypeJson(writer.Definition().schema))
      writer.Redefine(std::move(table));
  }

  RowMapping Match(const delta::Definition& table, const Columns& file, bool typed) const {
    std::vector<std::string> names;
    const ColumnPositions positions(table);
    for (const NamedType& column : file) {
      names.push_back(column.name);
      if (positions.Find(column.name)) continue;
      throw Error(ErrorKind::kQuery,
                  "[UNRESOLVED_COLUMN] The table has no column '{}'. With mergeSchema, or "
                  "--merge-schema, it would be added",
                  column.name);
    }
    RowMapping mapping{.sources = MatchColumns(table, names), .exact = true};
    for (size_t i = 0; i < mapping.sources.size(); ++i) {
      const delta::Field& column = table.schema.fields[i];
      if (mapping.sources[i] && typed) CheckSameKind(file[*mapping.sources[i]], column);
      if (!mapping.sources[i] && !evolve_ && !IsComputed(column) &&
          !column.metadata.contains(delta::key::kDefault)) {
        throw Error(
            ErrorKind::kInvalidData,
            "It has no column '{}'. With mergeSchema, or --merge-schema, that would be NULL",
            column.name);
      }
    }
    return mapping;
  }

  const Queries& queries_;
  const command::CopyInto& copy_;
  std::string format_;
  bool force_ = false;
  bool evolve_ = false;
  bool has_many_ = false;                 // files to load
  std::optional<int64_t> checked_files_;  // their stamp, from `lakelet load` with a contract
  std::vector<std::string> paths_;
};

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const command::CopyInto& copy) {
  Loader loader(queries, copy);
  loader.FindFiles();
  return WriteOrCreate(
      queries, target, std::nullopt,
      [&](const std::shared_ptr<delta::Table>& table) { return loader.Load(table); });
}

}  // namespace lakelet::engine
