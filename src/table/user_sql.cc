#include "table/user_sql.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "base/error.h"
#include "table/relation.h"

namespace lakelet::table {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Token {
  enum class Kind : uint8_t { kWord, kName, kText, kSign };

  bool Is(std::initializer_list<std::string_view> words) const {
    return (kind == Kind::kWord || kind == Kind::kSign) &&
           std::ranges::any_of(words, [&](std::string_view word) { return SameName(text, word); });
  }

  std::string Unquoted() const {
    if (text[0] != '"' && text[0] != '\'') return std::string(text);
    std::string plain;
    for (size_t at = 1; at + 1 < text.size(); at += text[at] == text[0] ? 2 : 1) plain += text[at];
    return plain;
  }

  Kind kind = Kind::kSign;
  std::string_view text;
  bool after_space = false;
};

bool IsInWord(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

size_t Through(std::string_view sql, std::string_view end, size_t from) {
  const size_t found = sql.find(end, from);
  return found == kNone ? sql.size() : found + end.size();
}

size_t QuotedSize(std::string_view sql, size_t open, bool backslashes) {
  for (size_t at = open + 1; at < sql.size(); ++at) {
    const bool doubled = sql[at] == sql[open] && at + 1 < sql.size() && sql[at + 1] == sql[open];
    if (doubled || (backslashes && sql[at] == '\\')) {
      ++at;
    } else if (sql[at] == sql[open]) {
      return at + 1;
    }
  }
  return sql.size();
}

Token FirstToken(std::string_view sql) {
  using Kind = Token::Kind;
  const auto word_end = [&](size_t from) {
    return static_cast<size_t>(std::find_if_not(sql.begin() + from, sql.end(), IsInWord) -
                               sql.begin());
  };
  if (sql[0] == '"' || sql[0] == '`')
    return {Kind::kName, sql.substr(0, QuotedSize(sql, 0, false))};
  if (sql[0] == '\'') return {Kind::kText, sql.substr(0, QuotedSize(sql, 0, false))};
  if (SameName(sql.substr(0, 2), "e'"))
    return {Kind::kText, sql.substr(0, QuotedSize(sql, 1, true))};
  if (const size_t end = word_end(1); sql[0] == '$' && sql.substr(end).starts_with('$')) {
    return {Kind::kText, sql.substr(0, Through(sql, sql.substr(0, end + 1), end + 1))};
  }
  if (IsInWord(sql[0])) return {Kind::kWord, sql.substr(0, word_end(0))};
  for (const std::string_view sign : {"===", "!==", "&&", "||"}) {
    if (sql.starts_with(sign)) return {Kind::kSign, sql.substr(0, sign.size())};
  }
  return {Kind::kSign, sql.substr(0, 1)};
}

// Without the comments.
std::vector<Token> Tokenize(std::string_view sql) {
  std::vector<Token> tokens;
  bool after_space = false;
  while (!sql.empty()) {
    size_t blank = std::isspace(sql[0] & 0xff) != 0 ? 1 : 0;
    if (sql.starts_with("--")) blank = Through(sql, "\n", 2);
    if (sql.starts_with("/*")) blank = Through(sql, "*/", 2);
    if (blank == 0) tokens.emplace_back(FirstToken(sql)).after_space = after_space;
    after_space = blank > 0;
    sql.remove_prefix(blank > 0 ? blank : tokens.back().text.size());
  }
  return tokens;
}

}  // namespace

Expression ReadExpression(std::string_view text, bool is_condition) {
  const std::vector<Token> tokens = Tokenize(text);
  Expression expression;
  int depth = 0;
  int open_whens = 0;
  for (size_t at = 0; at < tokens.size() && depth >= 0; ++at) {
    const Token& token = tokens[at];
    const Token next = at + 1 < tokens.size() ? tokens[at + 1] : Token();
    if (token.Is({"(", ")"})) depth += token.Is({"("}) ? 1 : -1;
    if (token.Is({"when", "then"})) open_whens += token.Is({"when"}) ? 1 : -1;
    expression.has_window |= token.Is({"over"});
    expression.has_subquery |= token.Is({"select"}) || (token.Is({"("}) && next.Is({"from"}));

    std::string_view sql = token.text;
    if (token.Is({"&&"})) sql = " AND ";
    if (token.Is({"||"}) && (is_condition || open_whens > 0)) sql = " OR ";
    if (token.Is({"==="})) sql = next.Is({"null"}) ? " IS " : " = ";
    if (token.Is({"!=="})) sql = next.Is({"null"}) ? " IS NOT " : " != ";
    expression.sql.append(token.after_space ? " " : "").append(sql);
  }
  if (tokens.empty()) throw Error(ErrorKind::kUsage, "The SQL is empty");
  if (depth != 0) {
    throw Error(ErrorKind::kQuery, "The brackets or quotes do not pair up in: {}", text);
  }
  expression.sql = "(" + expression.sql + ")";
  return expression;
}

Mentions FindMentions(std::string_view sql) {
  const std::vector<Token> tokens = Tokenize(sql);
  Mentions mentions;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const auto before = [&](size_t back) { return at >= back ? tokens[at - back] : Token(); };
    if (at == 0 || before(1).Is({";"})) {
      mentions.only_reads &= token.Is({"select", "from", "with", "(", ";", "show", "describe"});
      if (token.Is({"begin", "start"})) mentions.leaves_transaction = true;
      if (token.Is({"commit", "rollback", "end", "abort"})) mentions.leaves_transaction = false;
    }
    mentions.lists_tables |= token.Is({"show", "information_schema", "sqlite_master"});
    mentions.defines_views |= token.Is({"view", "macro", "function"});
    if (token.kind == Token::Kind::kSign) continue;

    const std::string name = token.Unquoted();
    mentions.names.push_back(name);
    if (token.kind == Token::Kind::kText) mentions.texts.push_back(name);
    const bool is_prefix = at + 1 < tokens.size() && tokens[at + 1].Is({"."});
    const bool is_target =
        before(1).Is({"update", "into", "table", "truncate", "exists", "copy", "references"}) ||
        (before(1).Is({"from"}) && before(2).Is({"delete"})) ||
        (before(1).Is({"to"}) && before(2).Is({"rename"})) ||
        (before(1).Is({"on"}) && (before(3).Is({"index", "exists"}))) ||
        (before(1).Is({"."}) && before(2).Is({"main", "memory"}));
    if (is_target && !is_prefix) mentions.targets.push_back(name);
  }
  return mentions;
}

}  // namespace lakelet::table
