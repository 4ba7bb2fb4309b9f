#include "engine/internal/nesting.h"

#include <duckdb/parser/parser.hpp>

#include "base/error.h"
#include "base/limits.h"
#include "spark/text.h"

namespace lakelet::engine {
namespace {

class Depth {
 public:
  explicit Depth(std::string_view sql) : sql_(sql) {}

  // Takes the token that starts at `at`, and returns whether it is nested too deeply.
  bool IsPastLimit(size_t at) {
    const char c = sql_[at];
    if (c == '(' || c == '[' || c == '{' || IsWord(at, "case")) ++depth_;
    if (depth_ > 0 && (c == ')' || c == ']' || c == '}' || IsWord(at, "end"))) --depth_;
    if (c == ';') depth_ = 0;
    return depth_ > limits::kSqlNesting;
  }

 private:
  bool IsWord(size_t at, std::string_view word) const {
    const auto is_letter = [&](size_t i) {
      return i < sql_.size() &&
             (spark::IsLetter(sql_[i]) || spark::IsDigit(sql_[i]) || sql_[i] == '_');
    };
    return (sql_[at] | 0x20) == word[0] && !is_letter(at - 1) && !is_letter(at + word.size()) &&
           spark::SameWord(sql_.substr(at, word.size()), word);
  }

  std::string_view sql_;
  int depth_ = 0;
};

bool IsTooDeep(const std::string& sql) {
  Depth depth(sql);
  return std::ranges::any_of(duckdb::Parser::Tokenize(sql),
                             [&](const auto& token) { return depth.IsPastLimit(token.start); });
}

}  // namespace

// A look at the bytes, which knows nothing of quotes, spares nearly all scripts their tokens.
void CheckNesting(const std::string& sql) {
  Depth rough(sql);
  size_t at = 0;
  while (at < sql.size() && !rough.IsPastLimit(at)) ++at;
  if (at == sql.size()) return;
  if (!IsTooDeep(sql.substr(0, 2 * at)) && !IsTooDeep(sql)) return;
  throw Error(ErrorKind::kLimit, "The SQL is nested more than {} levels deep", limits::kSqlNesting);
}

}  // namespace lakelet::engine
