// Matching texts that are nearly the same. The distinct texts are read at once and compared here,
// and the pairs go back to the engine as a table to join with.

#include <algorithm>
#include <numeric>

#include "table/call.h"
#include "table/similarity.h"

namespace lakelet::table {
namespace {

struct Texts {
  Names texts;  // sorted
  std::vector<double> counts;
};

Texts ReadTexts(Call& call, const Plan& plan, const std::string& column) {
  call.planner.Settle(plan);
  call.planner.Shape(plan).Text(column);
  Texts found;
  call.planner.Read(plan, Extent::kWholeColumns, [&](const Relation& in) {
    found = {};
    const std::string query = fmt::format(
        "SELECT {0}::VARCHAR, count(*) FROM {1} WHERE {0} IS NOT NULL GROUP BY 1 ORDER BY 1",
        in.Quoted(column), in.sql);
    for (const auto& row : call.planner.Execute(query).ReadAll()) {
      found.texts.push_back(*row[0]);
      found.counts.push_back(std::stod(*row[1]));
    }
  });
  return found;
}

Matching MatchingOf(Call& call) {
  const Names methods = {"ratio", "partial_ratio", "token_sort_ratio", "token_set_ratio"};
  const auto method = std::ranges::find(methods, call.arguments.Choice("method", methods));
  return {.method = static_cast<Similarity>(method - methods.begin()),
          .threshold = call.arguments.Number("threshold", 0, 100),
          .prefix =
              static_cast<size_t>(call.arguments.OptionalInteger("preFilterPrefixLen").value_or(0)),
          .threads = call.settings.engine.threads,
          .throw_if_interrupted = [&call] { call.planner.ThrowIfInterrupted(); }};
}

Plan KeepPairs(Call& call, const Names& left, const Names& right,
               const std::vector<Match>& matches) {
  engine::PackedRows pairs{.names = {"a", "b", "score"}, .columns = engine::PackedBatch(3)};
  for (const Match& match : matches) {
    pairs.columns[0].AddText(left[match.left]);
    pairs.columns[1].AddText(right[match.right]);
    pairs.columns[2].AddReal(match.score);
  }
  return call.planner.Keep(R"(SELECT a::VARCHAR AS "lakelet:from", b::VARCHAR AS "lakelet:to", )"
                           R"(score::DOUBLE AS "lakelet:score" FROM pairs)",
                           0, &pairs);
}

void FuzzyJoin(Call& call) {
  Arguments& arguments = call.arguments;
  call.AllowOutput();
  const Plan& right_plan = call.tables.Get(arguments.Name("rightTable"));
  const std::string left_name = arguments.Text("leftColumn");
  const std::string right_name = arguments.Text("rightColumn");
  const std::string score = arguments.Text("similarityColumn", "");
  const Matching matching = MatchingOf(call);
  arguments.Finish();
  Names names = call.Shape().ColumnNames();
  for (const Column& column : call.planner.Shape(right_plan).columns) names.push_back(column.name);
  if (!score.empty()) names.push_back(score);
  CheckDistinct(names);

  const Names left = ReadTexts(call, call.Table(), left_name).texts;
  const Names right = ReadTexts(call, right_plan, right_name).texts;
  const Plan pairs = KeepPairs(call, left, right, FindMatches(left, right, matching));
  const auto write = [left_name, right_name, score](Step& step) {
    const Relation& one = step.inputs[0];
    const Relation& other = step.inputs[1];
    step.work = Work::kGathers;
    return fmt::format(
        R"(SELECT {0}, {1}{2} FROM {3} AS l LEFT JOIN {4} ON {5} = "lakelet:from" LEFT JOIN {6} AS r )"
        R"(ON {7} = "lakelet:to" ORDER BY {5}, {8}{7}, l.{9}, r.{9})",
        one.List(), other.List(),
        score.empty() ? "" : R"(, round("lakelet:score", 2) AS )" + QuoteName(score),
        one.Numbered(), step.inputs[2].sql, one.Quoted(left_name), other.Numbered(),
        other.Quoted(right_name), score.empty() ? "" : R"("lakelet:score" DESC, )", kRow);
  };
  call.AssignOutput(call.Extend(write, {call.Table(), right_plan, pairs}));
}

// How well each text would stand for its cluster.
std::vector<double> Merits(const std::string& keep, const Texts& found,
                           const std::vector<Match>& matches) {
  if (keep == "mostCommon") return found.counts;
  std::vector<double> merits(found.texts.size());
  for (size_t index = 0; keep.ends_with("String") && index < merits.size(); ++index) {
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    const auto length =
        static_cast<double>(std::ranges::count_if(found.texts[index], starts_character));
    merits[index] = keep == "longestString" ? length : -length;
  }
  for (const Match& match : matches) {
    for (const size_t index : {match.left, match.right}) {
      if (keep == "mostCentral") merits[index] += match.score;
      if (keep == "maxScore") merits[index] = std::max(merits[index], match.score);
    }
  }
  return merits;
}

void FuzzyClean(Call& call) {
  const std::string name = call.arguments.Text("column");
  const std::string new_name = call.arguments.Name("newColumn");
  const std::string keep = call.arguments.Choice(
      "keep", {"mostCommon", "longestString", "shortestString", "mostCentral", "maxScore"});
  const Matching matching = MatchingOf(call);
  call.arguments.Finish();
  if (!SameName(name, new_name)) call.Shape().New(new_name);

  const Texts found = ReadTexts(call, call.Table(), name);
  const std::vector<Match> matches = FindMatches(found.texts, found.texts, matching);
  const std::vector<double> merits = Merits(keep, found, matches);
  // The root of a cluster is its best text. Ties go to the commoner, and then to the first.
  std::vector<size_t> parents(merits.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](size_t index) {
    while (parents[index] != index) index = parents[index] = parents[parents[index]];
    return index;
  };
  for (const Match& match : matches) {
    const size_t first = std::min(root(match.left), root(match.right));
    const size_t second = std::max(root(match.left), root(match.right));
    const bool second_wins = std::pair(merits[second], found.counts[second]) >
                             std::pair(merits[first], found.counts[first]);
    parents[second_wins ? first : second] = second_wins ? second : first;
  }
  std::vector<Match> renames;
  for (size_t index = 0; index < parents.size(); ++index) {
    if (root(index) != index) renames.push_back({index, root(index), 0});
  }
  const auto write = [name, new_name](Step& step) {
    const Relation& in = step.In();
    step.work = Work::kGathers;
    return fmt::format(R"(SELECT {} FROM {} LEFT JOIN {} ON {} = "lakelet:from" ORDER BY {})",
                       in.List({{new_name, R"(coalesce("lakelet:to", )" + in.Quoted(name) + ")"}}),
                       in.Numbered(), step.inputs[1].sql, in.Quoted(name), kRow);
  };
  call.Assign(
      call.Extend(write, {call.Table(), KeepPairs(call, found.texts, found.texts, renames)}));
}

}  // namespace

void AddFuzzyVerbs(Verbs& verbs) {
  verbs.Add("fuzzyJoin", FuzzyJoin);
  verbs.Add("fuzzyClean", FuzzyClean);
}

}  // namespace lakelet::table
