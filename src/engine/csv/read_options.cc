#include "engine/csv/read_options.h"

#include <fmt/ranges.h>
#include <duckdb/function/scalar/strftime_format.hpp>
#include <duckdb/parallel/task_scheduler.hpp>

#include <algorithm>
#include <functional>
#include <map>

#include "base/error.h"
#include "csv/dialect.h"
#include "engine/csv/normalize_name.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::Value;

// The value of one option, read as whatever the option needs.
class Argument {
 public:
  Argument(duckdb::ClientContext& context, std::string name, Value value)
      : context_(context), name_(std::move(name)), value_(std::move(value)) {}

  bool Is(LogicalTypeId id) const { return value_.type().id() == id; }

  bool Boolean() const { return As(LogicalType::BOOLEAN, "true or false").GetValue<bool>(); }
  int64_t Integer() const { return As(LogicalType::BIGINT, "a whole number").GetValue<int64_t>(); }

  size_t Between(size_t least, size_t most) const {
    const int64_t number = Integer();
    if (std::cmp_less(number, least) || std::cmp_greater(number, most)) {
      Refuse(fmt::format("between {} and {}", least, most));
    }
    return static_cast<size_t>(number);
  }

  std::string Text() const {
    if (value_.type().IsNested()) Refuse("text");
    return As(LogicalType::VARCHAR, "text").GetValue<std::string>();
  }

  // 0 for empty text.
  char Character() const {
    const std::string text = Text();
    if (text.size() > 1 || csv::IsLineBreak(text[0])) Refuse("one character, or ''");
    return text[0];
  }

  std::string OneOf(const std::vector<std::string>& choices) const {
    std::string choice = csv::FoldCase(Text());
    if (std::ranges::find(choices, choice) == choices.end()) {
      Refuse(fmt::format("one of '{}'", fmt::join(choices, "', '")));
    }
    return choice;
  }

  // A single value is a list of one.
  template <class T>
  std::vector<T> List(T (Argument::*read)() const) const {
    if (!Is(LogicalTypeId::LIST) || value_.IsNull()) return {(this->*read)()};
    std::vector<T> items;
    for (const Value& item : duckdb::ListValue::GetChildren(value_)) {
      items.push_back((Argument(context_, name_, item).*read)());
    }
    return items;
  }

  LogicalType Type() const {
    if (Is(LogicalTypeId::TYPE) && !value_.IsNull()) return duckdb::TypeValue::GetType(value_);
    return duckdb::TransformStringToLogicalType(Text(), context_);
  }

  CsvReadOptions::NamedTypes NamedTypes() const {
    if (!Is(LogicalTypeId::STRUCT) || value_.IsNull()) Refuse("a struct such as {'id': 'BIGINT'}");
    CsvReadOptions::NamedTypes types;
    for (const Value& type : duckdb::StructValue::GetChildren(value_)) {
      const auto& name = duckdb::StructType::GetChildName(value_.type(), types.size());
      types.emplace_back(name.GetIdentifierName(), Argument(context_, name_, type).Type());
    }
    return types;
  }

  duckdb::StrpTimeFormat Format() const {
    duckdb::StrpTimeFormat format;
    format.format_specifier = Text();
    const std::string error = duckdb::StrTimeFormat::ParseFormatSpecifier(Text(), format);
    if (!error.empty()) Refuse(fmt::format("a format for strptime ({})", error));
    return format;
  }

  void HasNoEffect(std::string_view reason) const {
    SessionState::Of(context_).Notify(
        fmt::format("The option {} has no effect: {}", name_, reason));
  }

  [[noreturn]] void Refuse(std::string_view expected) const {
    throw Error(ErrorKind::kUsage, "The CSV option {} must be {}, not {}", name_, expected,
                value_.ToSQLString());
  }

 private:
  Value As(const LogicalType& type, std::string_view expected) const {
    const auto cast = value_.TryCastAs(context_, type);
    if (!cast || cast->IsNull()) Refuse(expected);
    return *cast;
  }

  duckdb::ClientContext& context_;
  std::string name_;
  Value value_;
};

void SetSeparator(CsvReadOptions& options, const Argument& argument) {
  const std::string text = duckdb::StringUtil::Replace(argument.Text(), "\\t", "\t");
  if (text.find_first_of({"\r\n\0", 3}) != std::string::npos) argument.Refuse("within one line");
  options.csv.separator = text;
}

void SetColumns(CsvReadOptions& options, const Argument& argument) {
  for (auto& [name, type] : argument.NamedTypes()) {
    options.csv.names.push_back(name);
    options.types_by_position.push_back(type);
  }
  options.csv.names_are_all_columns = true;
}

void SetTypes(CsvReadOptions& options, const Argument& argument) {
  if (argument.Is(LogicalTypeId::STRUCT)) {
    options.types_by_name = argument.NamedTypes();
  } else {
    options.types_by_position = argument.List(&Argument::Type);
  }
}

void SetDateFormat(CsvReadOptions& options, const Argument& argument) {
  options.csv.spelling.date_format = [format = argument.Format()](std::string_view text) {
    duckdb::date_t date{};
    const bool fits = format.TryParseDate(text.data(), text.size(), date);
    return fits ? std::optional<int64_t>(date.days) : std::nullopt;
  };
}

void SetTimestampFormat(CsvReadOptions& options, const Argument& argument) {
  const duckdb::StrpTimeFormat format = argument.Format();
  csv::Spelling& spelling = options.csv.spelling;
  spelling.timestamp_format_has_zone =
      format.HasFormatSpecifier(duckdb::StrTimeSpecifier::UTC_OFFSET);
  spelling.timestamp_format = [format](std::string_view text) {
    duckdb::timestamp_t timestamp{};
    const bool fits = format.TryParseTimestamp(text.data(), text.size(), timestamp);
    return fits ? std::optional(timestamp.value) : std::nullopt;
  };
}

void SetCompression(CsvReadOptions& options, const Argument& argument) {
  const std::string name =
      argument.OneOf({"auto", "auto_detect", "none", "uncompressed", "gzip", "zstd"});
  if (name == "none" || name == "uncompressed") options.csv.compression = csv::Compression::kNone;
  if (name == "gzip") options.csv.compression = csv::Compression::kGzip;
  if (name == "zstd") options.csv.compression = csv::Compression::kZstd;
}

void SetEncoding(CsvReadOptions& options, const Argument& argument) {
  const std::string name = csv::FoldCase(argument.Text());
  // DuckDB's spelling of the second is not one of iconv's.
  if (name != "utf-8" && name != "utf8") options.csv.encoding = name == "latin-1" ? "latin1" : name;
}

void SetFilename(CsvReadOptions& options, const Argument& argument) {
  if (argument.Is(LogicalTypeId::VARCHAR)) {
    options.filename_column = argument.Text();
  } else if (argument.Boolean()) {
    options.filename_column = "filename";
  }
}

void SetSampleSize(CsvReadOptions& options, const Argument& argument) {
  if (argument.Integer() == -1) {
    options.settle_first = true;
  } else {
    argument.HasNoEffect("types hold for every row of every file");
  }
}

void SetThousands(CsvReadOptions& options, const Argument& argument) {
  const std::string mark = argument.Text();
  if (mark.find_first_of("0123456789+-\r\n") != std::string::npos)
    argument.Refuse("a mark such as ','");
  options.csv.spelling.thousands = mark;
}

void SetDateOrder(CsvReadOptions& options, const Argument& argument) {
  const bool is_day_first = argument.OneOf({"dmy", "mdy"}) == "dmy";
  options.csv.spelling.date_order =
      is_day_first ? csv::DateOrder::kDayFirst : csv::DateOrder::kMonthFirst;
}

void SetSheet(CsvReadOptions& options, const Argument& argument) {
  constexpr size_t kMostSheets = 1'000'000;
  if (argument.Is(LogicalTypeId::VARCHAR)) {
    options.csv.sheet = argument.Text();
  } else {
    options.csv.sheet = argument.Between(1, kMostSheets);
  }
}

struct Option {
  std::vector<std::string> names;
  void (*set)(CsvReadOptions&, const Argument&);
};

const std::vector<Option>& AllOptions() {
  constexpr size_t kGigabyte = size_t{1} << 30;
  using O = CsvReadOptions;
  using A = const Argument&;
  static const std::vector<Option> all = {
      {{"delim", "sep", "delimiter", "separator"}, SetSeparator},
      {{"quote"}, [](O& o, A a) { o.csv.quote = a.Character(); }},
      {{"escape"}, [](O& o, A a) { o.csv.escape = a.Character(); }},
      {{"header"}, [](O& o, A a) { o.csv.header = a.Boolean(); }},
      {{"skip"}, [](O& o, A a) { o.csv.skip_lines = a.Between(0, kGigabyte); }},
      {{"header_rows"},
       [](O& o, A a) { o.csv.header_lines = a.Between(1, limits::kCsvHeaderLines); }},
      {{"skip_footer"},
       [](O& o, A a) { o.csv.skip_footer = a.Between(0, limits::kCsvFooterLines); }},
      {{"skip_empty_rows"}, [](O& o, A a) { o.csv.skip_empty_rows = a.Boolean(); }},
      {{"comment"}, [](O& o, A a) { o.csv.comment = a.Character(); }},
      {{"trim"}, [](O& o, A a) { o.csv.trim = a.Boolean(); }},
      {{"sheet"}, SetSheet},
      {{"normalize_names"},
       [](O& o, A a) { o.csv.normalize_name = a.Boolean() ? NormalizeName : nullptr; }},
      {{"names", "column_names"}, [](O& o, A a) { o.csv.names = a.List(&Argument::Text); }},
      {{"columns"}, SetColumns},
      {{"types", "dtypes", "column_types"}, SetTypes},
      {{"all_varchar"}, [](O& o, A a) { o.all_varchar = a.Boolean(); }},
      {{"auto_detect"}, [](O& o, A a) { o.auto_detect = a.Boolean(); }},
      {{"sample_size"}, SetSampleSize},
      {{"files_to_sniff"}, SetSampleSize},
      {{"nullstr", "null"}, [](O& o, A a) { o.csv.spelling.null_texts = a.List(&Argument::Text); }},
      {{"allow_quoted_nulls"}, [](O& o, A a) { o.csv.spelling.quoted_nulls = a.Boolean(); }},
      {{"force_not_null"}, [](O& o, A a) { o.never_null = a.List(&Argument::Text); }},
      {{"decimal_separator"},
       [](O& o, A a) { o.csv.spelling.decimal_point = a.OneOf({".", ","})[0]; }},
      {{"thousands"}, SetThousands},
      {{"date_order"}, SetDateOrder},
      {{"dateformat", "date_format"}, SetDateFormat},
      {{"timestampformat", "timestamp_format"}, SetTimestampFormat},
      {{"null_padding"}, [](O& o, A a) { o.csv.null_padding = a.Boolean(); }},
      {{"strict_mode"}, [](O& o, A a) { o.csv.strict = a.Boolean(); }},
      {{"ignore_errors"}, [](O& o, A a) { o.csv.ignore_errors = a.Boolean(); }},
      {{"union_by_name"}, [](O& o, A a) { o.csv.union_by_name = a.Boolean(); }},
      {{"filename"}, SetFilename},
      {{"hive_partitioning"}, [](O& o, A a) { o.hive_partitioning = a.Boolean(); }},
      {{"hive_types"}, [](O& o, A a) { o.hive_types = a.NamedTypes(); }},
      {{"hive_types_autocast"}, [](O& o, A a) { o.guess_hive_types = a.Boolean(); }},
      {{"compression"}, SetCompression},
      {{"encoding"}, SetEncoding},
      {{"max_line_size", "maximum_line_size"},
       [](O& o, A a) { o.csv.max_record_bytes = a.Between(1, kGigabyte); }},
      {{"buffer_size"}, [](O& o, A a) { o.csv.range_bytes = a.Between(1, kGigabyte); }},
      {{"parallel"}, [](O& o, A a) { o.csv.threads = a.Boolean() ? o.csv.threads : 1; }},
      {{"new_line"}, [](O&, A a) { a.HasNoEffect("LF, CRLF and CR all end a line"); }},
  };
  return all;
}

const Option& FindOption(const std::string& name) {
  if (name == "store_rejects" || name.starts_with("rejects_")) {
    throw Error(ErrorKind::kUnsupported,
                "Lakelet has no CSV option named {}. Pass ignore_errors=true, and list what it "
                "leaves out with csv_rejects(FILE)",
                name);
  }
  std::vector<std::string> known;
  for (const Option& option : AllOptions()) {
    if (std::ranges::find(option.names, name) != option.names.end()) return option;
    known.push_back(option.names[0]);
  }
  std::ranges::sort(known);
  throw Error(ErrorKind::kUnsupported, "Lakelet has no CSV option named {}. It has: {}", name,
              fmt::join(known, ", "));
}

void ReconcileNumbers(csv::Spelling& spelling) {
  if (spelling.thousands != "." && spelling.thousands != ",") return;
  const char point = spelling.thousands == "." ? ',' : '.';
  if (spelling.decimal_point.value_or(point) != point) {
    throw Error(ErrorKind::kUsage, "The CSV options thousands and decimal_separator must differ");
  }
  spelling.decimal_point = point;
}

void Reconcile(CsvReadOptions& options, const std::map<std::string, std::string>& given) {
  if (given.contains("columns") && (given.contains("names") || given.contains("types"))) {
    throw Error(ErrorKind::kUsage, "The CSV option columns gives names and types: pass it alone");
  }
  csv::Options& csv = options.csv;
  if (csv.header_lines) {
    if (csv.header == false)
      throw Error(ErrorKind::kUsage, "The CSV option header_rows needs a header");
    csv.header = true;
  }
  ReconcileNumbers(csv.spelling);
  if (!options.auto_detect) {
    csv.quote = csv.quote.value_or('"');
    csv.trim = csv.trim.value_or(false);
    csv.header_lines = csv.header_lines.value_or(1);
    csv.skip_footer = csv.skip_footer.value_or(0);
    csv.skip_empty_rows = csv.skip_empty_rows.value_or(false);
    csv.separator = csv.separator.value_or(",");
    csv.header = csv.header.value_or(false);
    csv.skip_lines = csv.skip_lines.value_or(0);
    options.all_varchar = true;
  }
  const char quote = csv.quote.value_or('"');
  if (csv.escape == '\0') csv.escape = quote;
  if (csv.separator && csv.separator->find(quote) != std::string::npos) {
    throw Error(ErrorKind::kUsage, "The CSV options delim and quote must differ");
  }
  if (csv.comment != 0 &&
      (csv.comment == quote || csv.separator.value_or("").find(csv.comment) != std::string::npos)) {
    throw Error(ErrorKind::kUsage, "The CSV option comment must differ from delim and quote");
  }
  if (!options.hive_types.empty()) {
    if (options.hive_partitioning == false) {
      throw Error(ErrorKind::kUsage, "The CSV option hive_types needs hive_partitioning");
    }
    options.hive_partitioning = true;
  }
}

}  // namespace

CsvReadOptions CsvReadOptions::Parse(duckdb::ClientContext& context,
                                     const duckdb::named_argument_map_t& arguments) {
  CsvReadOptions options;
  options.csv.threads = duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads();
  std::map<std::string, std::string> given;  // as it was spelt, by its first name
  for (const auto& [key, value] : arguments) {
    const std::string name = csv::FoldCase(key.GetIdentifierName());
    const Option& option = FindOption(name);
    if (const auto [earlier, is_new] = given.emplace(option.names[0], name); !is_new) {
      throw Error(ErrorKind::kUsage, "The CSV options {} and {} are the same: pass one",
                  earlier->second, name);
    }
    option.set(options, Argument(context, name, value));
  }
  Reconcile(options, given);
  options.csv.check_cancelled = [&session = SessionState::Of(context)] {
    session.ThrowIfInterrupted();
  };
  return options;
}

}  // namespace lakelet::engine
