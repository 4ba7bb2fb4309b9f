#include "server/text.h"

#include <fmt/ranges.h>
#include <simdutf.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>

#include "base/error.h"
#include "server/api_error.h"
#include "spark/text.h"

namespace lakelet::server {
namespace {

std::string UtcText(int64_t milliseconds, const char* format) {
  const time_t seconds = milliseconds / 1000;
  tm parts{};
  std::array<char, 64> text{};
  return {text.data(), strftime(text.data(), text.size(), format, gmtime_r(&seconds, &parts))};
}

}  // namespace

std::string ToBase64(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

std::string FromBase64(std::string_view text, std::string_view field) {
  std::string bytes(simdutf::maximal_binary_length_from_base64(text.data(), text.size()), '\0');
  const simdutf::result result = simdutf::base64_to_binary(text.data(), text.size(), bytes.data());
  if (result.is_err()) throw Invalid("The field {} is not valid base64", field);
  bytes.resize(result.count);
  return bytes;
}

std::string IsoTime(int64_t milliseconds) {
  return fmt::format("{}.{:03}Z", UtcText(milliseconds, "%Y-%m-%dT%H:%M:%S"), milliseconds % 1000);
}

std::string HttpTime(int64_t milliseconds) {
  return UtcText(milliseconds, "%a, %d %b %Y %H:%M:%S GMT");
}

std::string RandomHex(size_t digits) {
  std::vector<uint8_t> bytes((digits + 1) / 2);
  if (getentropy(bytes.data(), bytes.size()) != 0) throw SystemError(errno, "read", "random bytes");
  return fmt::format("{:02x}", fmt::join(bytes, "")).substr(0, digits);
}

int64_t RandomNumber() {
  constexpr int64_t kLeast = 100'000'000'000'000;
  return kLeast + (std::stoll(RandomHex(15), nullptr, 16) % (9 * kLeast));
}

bool SameSecret(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  volatile char difference = 0;
  for (size_t i = 0; i < left.size(); ++i) difference = difference | (left[i] ^ right[i]);
  return difference == 0;
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    start +=
        pieces.emplace_back(text.substr(start, text.find(separator, start) - start)).size() + 1;
  }
  return pieces;
}

std::string Lower(std::string_view text) {
  return spark::Lower(text);
}

std::string Upper(std::string_view text) {
  return spark::Upper(text);
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool IsOneOf(std::string_view word, std::string_view words) {
  return spark::HasWord(words, word);
}

std::string SqlName(const std::vector<std::string>& parts) {
  std::string sql;
  for (const std::string& part : parts)
    sql += fmt::format("{}`{}`", sql.empty() ? "" : ".", fmt::join(Split(part, '`'), "``"));
  return sql;
}

std::string SqlText(std::string_view text) {
  std::string sql = "'";
  for (const char c : text) sql += c == '\\' || c == '\'' ? std::string{'\\', c} : std::string{c};
  return sql + "'";
}

}  // namespace lakelet::server
