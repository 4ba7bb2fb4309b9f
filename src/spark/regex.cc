#include "spark/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <string>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

[[noreturn]] void Invalid(std::string_view pattern, std::string_view reason) {
  Fail("INVALID_PARAMETER_VALUE.PATTERN", "'{}' is not a regular expression: {}", pattern, reason);
}

std::string ErrorText(int code) {
  std::array<uint8_t, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

// Spells a pattern of Java's for PCRE2. Classes become Perl's extended ones if they nest or
// intersect, as [a-z&&[^x]] does.
class Respelling {
 public:
  explicit Respelling(std::string_view pattern) : pattern_(pattern) {
    text_ = "(*ANYCRLF)";
    while (at_ < pattern_.size()) Step();
  }

  const std::string& Text() const { return text_; }
  bool HasSetOperations() const { return set_operations_; }

 private:
  void Step() {
    const char c = pattern_[at_++];
    const std::string_view rest = pattern_.substr(at_);
    if (c == '\\') {
      Escape();
      return;
    }
    if (c == '[') {
      set_operations_ = set_operations_ || depth_ > 0;
      ++depth_;
      text_ += c;
      if (rest.starts_with('^')) text_ += pattern_[at_++];
      if (at_ < pattern_.size() &&
          std::string_view("]:.=").find(pattern_[at_]) != std::string_view::npos) {
        (text_ += '\\') += pattern_[at_++];
      }
      return;
    }
    if (c == ']' && depth_ > 0) --depth_;
    if (depth_ > 0 && c == '&' && rest.starts_with('&')) set_operations_ = true;
    if (depth_ == 0 && c == '{' && (rest.empty() || !IsDigit(rest[0]))) {
      Invalid(pattern_, "a { that is not a repetition needs a backslash");
    }
    if (depth_ == 0 && c == '(') CheckGroup(rest);
    text_ += c;
  }

  void CheckGroup(std::string_view rest) const {
    if (rest.starts_with('*') || rest.starts_with("?P") || rest.starts_with("?#")) {
      Invalid(pattern_, "Java has no such group");
    }
    if (!rest.starts_with('?')) return;
    const std::string_view flags = rest.substr(1, rest.find_first_not_of("idmsuxU-", 1) - 1);
    // Without the flag u, Java ignores the case of ASCII letters alone.
    if (flags.find('U') < flags.size() || (flags.find('i') < flags.size() && !IsAscii(pattern_))) {
      Refuse("the flag U in a regular expression, or the flag i with letters beyond ASCII");
    }
  }

  void Escape() {
    if (at_ == pattern_.size()) Invalid(pattern_, "it ends with a backslash");
    const char c = pattern_[at_++];
    const std::string_view rest = pattern_.substr(at_);
    if (c == 'Q') {
      const std::string_view quoted = rest.substr(0, rest.find("\\E"));
      text_ += fmt::format("\\Q{}\\E", quoted);
      at_ += quoted.size() + 2;
    } else if (c == 'u') {
      text_ += fmt::format("\\x{{{}}}", rest.substr(0, 4));
      at_ += 4;
    } else if ((c == 'p' || c == 'P') && rest.starts_with('{')) {
      const std::string_view name = rest.substr(1, rest.find('}') - 1);
      at_ += name.size() + 2;
      Property(name, c == 'P');
    } else if (c == 'b' && depth_ == 0) {  // Java 17 counts any letter here, unlike in \w
      text_ += R"((?:(?<=[\pL\p{Nd}_])(?![\pL\p{Nd}_])|(?<![\pL\p{Nd}_])(?=[\pL\p{Nd}_])))";
    } else if (c == 'x' && rest.starts_with('{')) {
      text_ += "\\x{";
      ++at_;
    } else {
      (text_ += '\\') += c;
    }
    // After a class such as \w, Java takes a dash as it stands.
    const bool is_class = std::string_view("dDsSwWhHvVpP").find(c) != std::string_view::npos;
    if (depth_ > 0 && is_class && at_ < pattern_.size() && pattern_[at_] == '-')
      text_ += "\\" + std::string(1, pattern_[at_++]);
  }

  void Property(std::string_view name, bool negated) {
    if (HasWord("Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space",
                name)) {
      const std::string posix = fmt::format("[:{}{}:]", negated ? "^" : "", Lower(name));
      text_ += depth_ > 0 ? posix : "[" + posix + "]";
    } else if (name.starts_with("In") || name.starts_with("java")) {
      Refuse(fmt::format("\\p{{{}}} in a regular expression", name));
    } else {
      text_ += fmt::format("\\{}{{{}}}", negated ? 'P' : 'p',
                           name.substr(name.starts_with("Is") ? 2 : 0));
    }
  }

  std::string_view pattern_;
  std::string text_;
  size_t at_ = 0;
  int depth_ = 0;
  bool set_operations_ = false;
};

// The one text that a pattern such as `, ` or `\|` matches. Empty for any other pattern.
std::string LiteralOf(std::string_view pattern) {
  std::string literal;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\') {
      ++i;
      if (i == pattern.size() || IsLetter(pattern[i]) || IsDigit(pattern[i])) return "";
    } else if (std::string_view("^$.|?*+()[]{}").find(pattern[i]) != std::string_view::npos) {
      return "";
    }
    literal += pattern[i];
  }
  return literal;
}

}  // namespace

Regex::Regex(std::string_view pattern) : literal_(LiteralOf(pattern)) {
  const Respelling respelled(pattern);
  int error = 0;
  size_t place = 0;
  code_.reset(pcre2_compile(reinterpret_cast<const uint8_t*>(respelled.Text().data()),
                            respelled.Text().size(),
                            PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C |
                                (respelled.HasSetOperations() ? PCRE2_ALT_EXTENDED_CLASS : 0),
                            &error, &place, nullptr),
              pcre2_code_free);
  if (!code_) Invalid(pattern, ErrorText(error));
  is_compiled_ = literal_.empty() && pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
  match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  static_assert(PCRE2_UNSET == SIZE_MAX);
  bounds_ = pcre2_get_ovector_pointer(match_.get());
  group_count_ = pcre2_get_ovector_count(match_.get()) - 1;
}

bool Regex::Find(size_t from) const {
  if (!literal_.empty()) {
    bounds_[0] = literal_.size() == 1 ? text_.find(literal_[0], from) : text_.find(literal_, from);
    bounds_[1] = bounds_[0] + literal_.size();
    return bounds_[0] != std::string_view::npos;
  }
  const auto match = [&](auto function, uint32_t options) {
    return function(code_.get(), reinterpret_cast<const uint8_t*>(text_.data()), text_.size(), from,
                    options | PCRE2_NO_UTF_CHECK, match_.get(), nullptr);
  };
  int status = is_compiled_ ? match(pcre2_jit_match, 0) : PCRE2_ERROR_JIT_STACKLIMIT;
  if (status == PCRE2_ERROR_JIT_STACKLIMIT) status = match(pcre2_match, PCRE2_NO_JIT);
  if (status >= 0 || status == PCRE2_ERROR_NOMATCH) return status >= 0;
  throw Error(ErrorKind::kLimit, "A regular expression needs too much work: {}", ErrorText(status));
}

std::optional<size_t> Regex::GroupNamed(std::string_view name) const {
  const std::string terminated(name);
  const int index = pcre2_substring_number_from_name(
      code_.get(), reinterpret_cast<const uint8_t*>(terminated.c_str()));
  return index < 0 ? std::nullopt : std::optional<size_t>(index);
}

}  // namespace lakelet::spark
