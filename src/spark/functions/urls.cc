// The parts of a URL, and the encoding of forms.

#include <algorithm>

#include "spark/compiled.h"
#include "spark/functions/function.h"
#include "spark/regex.h"

namespace lakelet::spark {
namespace {

// The groups of the first match, each NULL if it took no part. Empty if there is no match.
Datums Groups(std::string_view text, std::string_view pattern) {
  const auto& regex = Compiled<Regex>(pattern);
  Datums groups;
  regex.ForEachMatch(text, [&] {
    for (size_t i = 0; i <= regex.GroupCount(); ++i)
      groups.push_back(regex.Group(i) ? *regex.Group(i) : Datum());
    return false;
  });
  return groups;
}

Datum ParseUrl(Row& row) {
  enum Part : uint8_t { kScheme = 1, kAuthority, kPath, kQuery, kFragment };
  const Datums url = Groups(
      row.Text(0),
      R"(^(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#([^#]*))?$)");
  const std::string_view path = url.empty() ? "" : url[kPath].Text();
  const bool opaque =
      !url.empty() && !url[kScheme].IsNull() && url[kAuthority].IsNull() && !path.starts_with('/');
  if (url.empty() || !Groups(row.Text(0), R"([\x00-\x20"<>\\^`{|}]|%(?![0-9a-fA-F]{2}))").empty() ||
      (opaque ? path.empty() : path.substr(0, path.find('/')).find(':') < path.size())) {
    return Fault(row, "INVALID_URL", "'{}' is not a URL. Use try_parse_url to get NULL",
                 row.Text(0));
  }
  const std::string_view part = row.Text(1);
  if (row.Count() > 2) {
    if (part != "QUERY" || opaque || url[kQuery].IsNull()) return {};
    const Datums pair = Groups(url[kQuery].Text(), fmt::format("(&|^){}=([^&]*)", row.Text(2)));
    return pair.empty() ? Datum() : pair[2];
  }
  if (part == "PROTOCOL" || part == "REF") return url[part == "REF" ? kFragment : kScheme];
  if (opaque) return {};
  if (part == "PATH" || part == "QUERY") return url[part == "PATH" ? kPath : kQuery];
  if (part == "FILE")
    return url[kQuery].IsNull() ? url[kPath]
                                : row.Keep(fmt::format("{}?{}", path, url[kQuery].Text()));
  if (part == "AUTHORITY") return url[kAuthority].Text().empty() ? Datum() : url[kAuthority];
  const Datums server =
      Groups(url[kAuthority].Text(),
             R"(^(?:([^@]*)@)?(\[[0-9a-fA-F:.]+\]|[a-zA-Z0-9][a-zA-Z0-9.-]*)(?::[0-9]*)?$)");
  return !server.empty() && HasWord("HOST USERINFO", part) ? server[part == "HOST" ? 2 : 1]
                                                           : Datum();
}

Datum UrlEncode(Row& row) {
  char* out = row.Room(3 * row.Text(0).size());
  for (const char c : row.Text(0)) {
    const bool plain = IsLetter(c) || IsDigit(c) || c == '.' || c == '-' || c == '*' || c == '_';
    *out++ = plain ? c : c == ' ' ? '+' : '%';
    if (!plain && c != ' ') out = WriteHex({&c, 1}, true, out);
  }
  return row.Written(out);
}

Datum UrlDecode(Row& row) {
  const std::string_view text = row.Text(0);
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      bytes += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const std::optional<std::string> byte = Unhex(text.substr(i + 1, 2));
    i += 2;
    if (!byte || i >= text.size())
      Fail("CANNOT_DECODE_URL", "'{}' has a % without two hexadecimal digits", text);
    bytes += *byte;
  }
  return row.Keep(MakeValid(bytes));
}

constexpr std::array kFunctions = {
    Scalar("parse_url try_parse_url", "string, string, string? -> string", ParseUrl).With(kNoCasts),
    Scalar("url_encode", "string -> string", UrlEncode),
    Scalar("url_decode try_url_decode", "string -> string", UrlDecode),
};

}  // namespace

Family UrlFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
