#include "spark/syntax/tokens.h"

#include <algorithm>
#include <array>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

// `>>` is two tokens, since it also ends a nested type.
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"<=>", "<=", ">=", "<>", "!=", "==", "!<", "!>", "||", "|>", "::", ":=", "->", "=>", "<<"});

// Text that is pasted from a web page or a document has these.
constexpr std::u32string_view kWideSpaces =
    U"\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u202F"
    U"\u205F\u3000\uFEFF";

bool IsWordCharacter(char c) {
  return IsLetter(c) || IsDigit(c) || c == '_';
}

class Scanner {
 public:
  Scanner(std::string_view sql, size_t from, bool macro) : sql_(sql), at_(from), macro_(macro) {}

  Tokens Run() {
    do {
      SkipBlanks();
      Token token{.start = at_};
      Read(token);
      token.end = at_;
      if (token.form == Token::kWord || token.form == Token::kSymbol) token.key = Lower(token.text);
      // Right after a value, ?:: is a cast.
      if (token.key == "?" && !(FollowsValue(token.start) && Rest().starts_with("::"))) {
        token.text = std::to_string(++markers_);
      }
      const bool opens_files = !tokens_.empty() && IsFileFunction(tokens_.back().key);
      if (token.key == "(" && (file_depth_ > 0 || opens_files)) ++file_depth_;
      if (token.key == ")" && file_depth_ > 0) --file_depth_;
      tokens_.push_back(std::move(token));
    } while (tokens_.back().form != Token::kEnd);
    return std::move(tokens_);
  }

 private:
  char Peek(size_t ahead = 0) const { return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0'; }
  std::string_view Rest() const { return sql_.substr(at_); }

  bool FollowsValue(size_t place) const {
    return !tokens_.empty() && tokens_.back().end == place &&
           (tokens_.back().form != Token::kSymbol || tokens_.back().key == ")");
  }

  [[noreturn]] static void Reject(std::string_view error_class, std::string_view message,
                                  size_t at) {
    throw PlacedError(Classified(error_class, message), at);
  }

  void SkipBlanks() {
    while (at_ < sql_.size()) {
      std::string_view after = Rest();
      const auto character = static_cast<char32_t>(TakeCharacter(after));
      if (character <= ' ' || kWideSpaces.find(character) != std::u32string_view::npos) {
        at_ = sql_.size() - after.size();
      } else if (Rest().starts_with("--")) {
        SkipLine();
      } else if (Rest().starts_with("/*")) {
        SkipComment();
      } else {
        return;
      }
    }
  }

  // As in Spark, a backslash at its end carries the comment on.
  void SkipLine() {
    do {
      at_ = std::min(sql_.find_first_of("\r\n", at_ + 1), sql_.size());
    } while (Peek() == '\n' && sql_[at_ - 1] == '\\');
  }

  void SkipComment() {
    const size_t start = at_;
    int depth = 0;
    do {
      if (at_ >= sql_.size())
        Reject("UNCLOSED_BRACKETED_COMMENT", "This comment has no end", start);
      const int change = Rest().starts_with("/*") - Rest().starts_with("*/");
      depth += change;
      at_ += change == 0 ? 1 : 2;
    } while (depth > 0);
  }

  void Read(Token& token) {
    const char c = Peek();
    if (at_ == sql_.size() || c == ';') {
      at_ += c == ';' ? 1 : 0;
    } else if (c == '`') {
      Quoted(token, Token::kQuotedName, false);
    } else if (c == '\'' || c == '"') {
      Quoted(token, Token::kText, file_depth_ == 0);
    } else if ((c | 0x20) == 'r' && (Peek(1) == '\'' || Peek(1) == '"')) {
      Raw(token);
    } else if (Number()) {
      token.form = Token::kNumber;
      token.text = sql_.substr(token.start, at_ - token.start);
    } else if (IsWordCharacter(c) || (c == '$' && macro_)) {
      ++at_;
      while (IsWordCharacter(Peek())) ++at_;
      token.form = Token::kWord;
      token.text = sql_.substr(token.start, at_ - token.start);
    } else if ((c & 0x80) != 0) {
      Reject("INVALID_IDENTIFIER", "A name with this character needs `backticks`", at_);
    } else {
      const auto* known = std::ranges::find_if(
          kLongSymbols, [&](std::string_view symbol) { return Rest().starts_with(symbol); });
      token.form = Token::kSymbol;
      token.text = known != kLongSymbols.end() ? *known : Rest().substr(0, 1);
      at_ += token.text.size();
    }
  }

  // Digits that run on into letters are a name, as in 1st.
  bool Number() {
    const size_t start = at_;
    if (!IsDigit(Peek()) && (Peek() != '.' || !IsDigit(Peek(1)) || FollowsValue(at_))) return false;
    const auto digits = [&] {
      while (IsDigit(Peek())) ++at_;
    };
    digits();
    if (Peek() == '.') ++at_;
    digits();
    const size_t sign = Peek(1) == '-' || Peek(1) == '+' ? 1 : 0;
    if ((Peek() | 0x20) == 'e' && IsDigit(Peek(1 + sign))) at_ += 1 + sign;
    digits();
    const size_t suffix = at_;
    while (IsWordCharacter(Peek())) ++at_;
    if (at_ == suffix || HasWord("y s l f d bd", Lower(sql_.substr(suffix, at_ - suffix))))
      return true;
    at_ = start;
    return false;
  }

  // It has no way to escape its quote, not even by doubling.
  void Raw(Token& token) {
    const size_t end = sql_.find(Peek(1), at_ + 2);
    if (end == std::string_view::npos)
      Reject("PARSE_SYNTAX_ERROR", "This quote is never closed", token.start);
    token.form = Token::kText;
    token.text = sql_.substr(at_ + 2, end - at_ - 2);
    at_ = end + 1;
  }

  void Quoted(Token& token, Token::Form form, bool escapes) {
    token.form = form;
    const char quote = sql_[at_++];
    while (Peek() != quote || Peek(1) == quote) {
      if (at_ >= sql_.size())
        Reject("PARSE_SYNTAX_ERROR", "This quote is never closed", token.start);
      const char c = sql_[at_++];
      if (c == '\\' && escapes && at_ < sql_.size()) {
        Escape(token.text);
      } else {
        token.text += c;
        if (c == quote) ++at_;
      }
    }
    ++at_;
  }

  std::optional<char32_t> Code(std::string_view prefix, size_t digits, int base) {
    if (!Rest().starts_with(prefix)) return std::nullopt;
    char32_t code = 0;
    for (size_t i = prefix.size(); i < prefix.size() + digits; ++i) {
      if (DigitValue(Peek(i)) < 0 || DigitValue(Peek(i)) >= base) return std::nullopt;
      code = (code * base) + DigitValue(Peek(i));
    }
    at_ += prefix.size() + digits;
    return code;
  }

  void Escape(std::string& text) {
    std::optional<char32_t> code = Code("u", 4, 16);
    if (code && *code >= 0xD800 && *code < 0xDC00) {
      if (const auto low = Code("\\u", 4, 16))
        code = 0x10000 + ((*code - 0xD800) << 10) + (*low & 0x3FF);
    }
    if (!code) code = Code("U", 8, 16);
    if (!code && Peek() < '2') code = Code("", 3, 8);
    if (code) {
      AppendCharacter(text, *code);
      return;
    }
    const char c = sql_[at_++];
    if (c == '%' || c == '_') text += '\\';  // left for LIKE
    const size_t known = std::string_view("bnrtZ0").find(c);
    text += known == std::string_view::npos ? c : "\b\n\r\t\x1A"[known];
  }

  std::string_view sql_;
  size_t at_;
  bool macro_;
  int file_depth_ = 0;
  int markers_ = 0;
  Tokens tokens_;
};

}  // namespace

Tokens Tokenize(std::string_view sql, size_t from, bool macro) {
  return Scanner(sql, from, macro).Run();
}

bool IsFileFunction(std::string_view name) {
  return (name.starts_with("read_") && name != "read_files") || name.starts_with("parquet_") ||
         name == "sniff_csv" || name == "glob";
}

}  // namespace lakelet::spark
