#include <algorithm>

#include "table/call.h"

namespace lakelet::table {
namespace {

constexpr int64_t kLongestText = int64_t{1} << 30;

// Applies SQL, given the quoted column, to each text column of the argument.
std::string ChangeEach(Step& step, const Names& names,
                       const std::function<std::string(const std::string&)>& change) {
  Changes changes;
  for (const std::string& name : names) changes.emplace_back(name, change(step.In().Text(name)));
  return step.In().Select(changes);
}

Writer Applying(std::string_view pattern) {
  return [pattern](Step& step) {
    return ChangeEach(step, step.arguments.Texts("columns"), [&](const std::string& text) {
      return fmt::format(fmt::runtime(pattern), text);
    });
  };
}

Writer Cutting(std::string_view side) {
  return [side](Step& step) {
    const int64_t length = step.arguments.Integer("length", 0, kLongestText);
    return ChangeEach(step, {step.arguments.Text("column")}, [&](const std::string& text) {
      return fmt::format("{}({}, {})", side, text, length);
    });
  };
}

std::string Trim(Step& step) {
  const std::string method = step.arguments.Choice("method", {"trim", "leftTrim", "rightTrim"});
  const std::string function = method == "trim" ? method : method.substr(0, 1) + "trim";
  // SQL's own idea of space leaves out tabs and line breaks.
  const std::string characters = step.arguments.Text(
      "character",
      " \t\n\v\f\r\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
      "\u2028\u2029\u202f\u205f\u3000\ufeff");
  return ChangeEach(step, step.arguments.Texts("columns"), [&](const std::string& text) {
    return fmt::format("{}({}, {})", function, text, Quote(characters));
  });
}

std::string Replace(Step& step) {
  Arguments& arguments = step.arguments;
  const auto pairs = arguments.TextsByName("strings");
  const bool entire = arguments.Flag("entireString");
  const bool regex = arguments.Flag("regex");
  if (entire && regex) {
    throw Error(ErrorKind::kUsage, "Choose one of {} and regex", arguments.Spell("entireString"));
  }
  Names names = arguments.Texts("columns");
  if (arguments.Required("columns").If<std::string>() != nullptr && names[0] == "all") {
    names = step.In().ColumnNames();
    std::erase_if(names,
                  [&](auto& name) { return FamilyOf(step.In().Find(name)) != Family::kText; });
  }
  // Nested calls are quickest, but a long list would nest too deeply.
  constexpr size_t kMostNested = 16;
  return ChangeEach(step, names, [&](const std::string& text) {
    const std::string_view call = regex ? "regexp_replace({}, {}, {}, 'g')" : "replace({}, {}, {})";
    std::string nested = text;
    Names from;
    Names to;
    for (const auto& [old, fresh] : pairs) {
      from.push_back(Quote(old));
      to.push_back(Quote(fresh));
      if (pairs.size() > kMostNested) continue;
      nested = fmt::format(fmt::runtime(call), nested, from.back(), to.back());
    }
    if (entire && !pairs.empty()) {
      return fmt::format("coalesce([{}][list_position([{}], {})], {})", Commas(to), Commas(from),
                         text, text);
    }
    if (pairs.size() <= kMostNested) return nested;
    return fmt::format(
        "list_reduce(list_transform(range(1, {}), lambda place: place::VARCHAR), lambda so_far, "
        "place: {}, {}::VARCHAR)",
        pairs.size() + 1,
        fmt::format(fmt::runtime(call), "so_far", "[" + Commas(from) + "][place::INT]",
                    "[" + Commas(to) + "][place::INT]"),
        text);
  });
}

std::string Pad(Step& step) {
  constexpr int64_t kLongestPadding = 1 << 20;
  const int64_t length = step.arguments.Integer("length", 0, kLongestPadding);
  const std::string method = step.arguments.Choice("method", {"left", "right"});
  const std::string padding = step.arguments.Text("char", "0");
  if (padding.empty()) throw Error(ErrorKind::kUsage, "char cannot be empty");
  step.work = Work::kMayFail;
  return ChangeEach(step, step.arguments.Texts("columns"), [&](const std::string& text) {
    return fmt::format(
        "CASE WHEN length({0}) > {1} THEN error('''' || {0} || ''' is longer than "
        "{1} characters') ELSE {2}pad({0}, {1}, {3}) END",
        text, length, method[0], Quote(padding));
  });
}

std::string SplitExtract(Step& step) {
  Arguments& arguments = step.arguments;
  const std::string text = step.In().Text(arguments.Text("column"));
  const std::string separator = Quote(arguments.Text("separator"));
  const int64_t index = arguments.Integer("index", 0, kLongestText);
  return step.In().Select({{arguments.Name("newColumn"),
                            fmt::format("split_part({}, {}, {})", text, separator, index + 1)}});
}

std::string SplitSpread(Step& step) {
  Arguments& arguments = step.arguments;
  std::string text = step.In().Text(arguments.Text("column"));
  const std::string separator = Quote(arguments.Text("separator"));
  const Names names = arguments.Texts("newColumns");
  CheckDistinct(names);
  if (!arguments.Flag("noCheck")) {
    step.work = Work::kMayFail;
    text = fmt::format(
        "CASE WHEN len(string_split({0}, {1})) > {2} THEN error('''' || {0} || ''' "
        "has more than {2} parts. Name more columns, or pass {3}') ELSE {0} END",
        text, separator, names.size(), arguments.Spell("noCheck"));
  }
  Changes changes;
  for (const std::string& name : names) {
    changes.emplace_back(step.In().New(name), fmt::format("split_part({}, {}, {})", text, separator,
                                                          changes.size() + 1));
  }
  return step.In().Select(changes);
}

std::string Concatenate(Step& step) {
  Arguments& arguments = step.arguments;
  const Names columns = step.In().Quoted(arguments.Texts("columns"));
  const std::string sql =
      fmt::format("concat_ws({}, {})", Quote(arguments.Text("separator", "")), Commas(columns));
  return step.In().Select({{step.In().New(arguments.Text("newColumn")), sql}});
}

std::string ConcatenateRow(Step& step) {
  Names parts;
  for (const std::string& name : step.arguments.Texts("columns")) {
    parts.push_back(
        fmt::format("{} || coalesce({}, 'Unknown')", Quote(name + ":\n"), step.In().Text(name)));
  }
  return step.In().Select({{step.In().New(step.arguments.Text("newColumn")),
                            fmt::format("concat_ws('\n\n', {})", Commas(parts))}});
}

std::string NormalizeString(Step& step) {
  Arguments& arguments = step.arguments;
  std::string sql =
      fmt::format("lower(strip_accents({}))", step.In().Text(arguments.Text("column")));
  if (arguments.Flag("stripPunctuation", true)) {
    sql = fmt::format(R"(regexp_replace({}, '[\pP\pS]', '', 'g'))", sql);
  }
  sql = fmt::format(R"(trim(regexp_replace({}, '[\s\pZ]+', ' ', 'g')))", sql);
  return step.In().Select({{arguments.Name("newColumn"), sql}});
}

}  // namespace

void AddTextVerbs(Verbs& verbs) {
  verbs.AddStep("trim", Trim);
  verbs.AddStep("lower", Applying("lower({})"));
  verbs.AddStep("upper", Applying("upper({})"));
  verbs.AddStep("capitalize", Applying("upper(left({0}, 1)) || lower(substr({0}, 2))"));
  verbs.AddStep("replace", Replace);
  verbs.AddStep("pad", Pad);
  verbs.AddStep("truncate", Cutting("left"));
  verbs.AddStep("left", Cutting("left"));
  verbs.AddStep("right", Cutting("right"));
  verbs.AddStep("splitExtract", SplitExtract);
  verbs.AddStep("splitSpread", SplitSpread);
  verbs.AddStep("concatenate", Concatenate);
  verbs.AddStep("concatenateRow", ConcatenateRow);
  verbs.AddStep("normalizeString", NormalizeString);
}

}  // namespace lakelet::table
