// One line of CSV in a string.

#include "spark/functions/text_options.h"

namespace lakelet::spark {
namespace {

constexpr std::string_view kOptions = "sep delimiter";

std::string_view Separator(const TextOptions& options) {
  return options.Find("sep").value_or(options.Find("delimiter").value_or(","));
}

// Within quotes a backslash escapes a quote or itself.
std::vector<std::string> Fields(std::string_view line, std::string_view separator) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (Cursor cursor{line}; !cursor.rest.empty();) {
    if (!quoted && !separator.empty() && cursor.rest.starts_with(separator)) {
      cursor.rest.remove_prefix(separator.size());
      fields.emplace_back();
    } else if ((quoted || fields.back().empty()) && cursor.Take('"')) {
      quoted = !quoted;
      if (!quoted && !cursor.rest.empty() && !cursor.rest.starts_with(separator))
        Refuse("CSV with text after a closing quote");
    } else {
      if (!quoted && (cursor.rest[0] == '\n' || cursor.rest[0] == '\r'))
        Refuse("several lines in from_csv");
      if (quoted && (cursor.rest.starts_with("\\\"") || cursor.rest.starts_with("\\\\")))
        cursor.Take('\\');
      fields.back() += cursor.rest[0];
      cursor.rest.remove_prefix(1);
    }
  }
  return fields;
}

Datum FromCsv(Row& row) {
  const TextOptions options(row, 2);
  const std::vector<std::string> fields = Fields(row.Text(0), Separator(options));
  Datums values(row.result.Fields().size());
  if (fields.size() != values.size()) options.NoteMalformed();
  for (size_t i = 0; i < std::min(fields.size(), values.size()); ++i) {
    if (fields[i].empty()) continue;
    const Type& type = row.result.Child(i);
    const bool spaced = type.IsIntegral() && Trimmed(fields[i]) != fields[i];
    const std::optional<Datum> value = spaced ? std::nullopt : options.Read(fields[i], type);
    if (!value) options.NoteMalformed();
    values[i] = value.value_or(Datum());
  }
  return row.List(values);
}

Datum ToCsv(Row& row) {
  const TextOptions options(row, 1);
  std::vector<std::string> fields;
  for (const Datum& value : row.Items(0)) {
    const Type& type = row.types[0].Child(fields.size());
    if (type.IsNested() || type == kBinary) Refuse(fmt::format("{} in to_csv", type.Sql()));
    const std::string text(value.IsNull() ? "" : Trimmed(options.Write(value, type)));
    std::string& field = fields.emplace_back(text);
    if (value.IsNull() || (!text.empty() && text.find_first_of("\"\r\n") == std::string::npos &&
                           text.find(Separator(options)) == std::string::npos)) {
      continue;
    }
    field.assign(1, '"');
    for (const char c : text) field.append(c == '"' || c == '\\' ? "\\" : "") += c;
    field += '"';
  }
  return row.Keep(Join(fields, Separator(options)));
}

Term Checked(Call& call) {
  TextOptions::Check(call, 1, kOptions);
  return call.Run(kString);
}

constexpr std::array kFunctions = {
    Scalar("from_csv", "string, string, map<string,string>?", FromCsv)
        .With(kNoCasts)
        .Planned([](Call& call) {
          TextOptions::Check(call, 2, kOptions);
          const Type type = SchemaArgument(call);
          if (type != kStruct)
            Fail("INVALID_SCHEMA.NON_STRUCT_TYPE", "A schema of CSV is a list of columns");
          for (const Field& field : type.Fields()) {
            if (field.type.IsNested())
              Fail("UNSUPPORTED_DATATYPE", "CSV cannot hold {}", field.type.Sql());
          }
          return call.Run(type);
        })
        .Shown("$name($1)"),
    Scalar("to_csv", "struct, map<string,string>? -> string", ToCsv)
        .Planned(Checked)
        .Shown("$name($1)"),
    Scalar("schema_of_csv", "string, map<string,string>? -> string",
           [](Row& row) {
             const TextOptions options(row, 1);
             std::vector<Field> fields;
             for (const std::string& text : Fields(row.Text(0), Separator(options))) {
               fields.push_back({fmt::format("_c{}", fields.size()), options.Infer(text, kInt)});
             }
             return row.Keep(WithoutVoid(Type::Struct(std::move(fields))).Sql());
           })
        .With(kNoCasts)
        .Planned([](Call& call) {
          if (call.Fixed(0).IsNull()) call.Mismatch();
          return Checked(call);
        })
        .Shown("$name($1)"),
};

}  // namespace

Family CsvFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
