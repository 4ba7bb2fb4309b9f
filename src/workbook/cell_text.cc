#include "workbook/cell_text.h"

#include <simdutf.h>

#include <array>
#include <charconv>
#include <utility>

#include "base/limits.h"

namespace lakelet::workbook {
namespace {

constexpr size_t kEscapeBytes = 7;

// The UTF-16 unit that an escape at the start of `text` stands for.
std::optional<char16_t> EscapeAt(std::string_view text) {
  if (text.size() < kEscapeBytes || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  uint16_t unit = 0;
  const bool is_hex = std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6];
  return is_hex ? std::optional<char16_t>(unit) : std::nullopt;
}

// An escape does not reach from one run into the next.
void AppendRun(Element text, std::string& out) {
  const size_t start = out.size();
  AppendText(text, out);
  Unescape(out, start);
}

}  // namespace

void AppendString(Element string, std::string& out) {
  for (const Element part : string) {
    if (NameOf(part) == "t") AppendRun(part, out);
    if (NameOf(part) != "r") continue;
    for (const Element in_run : part) {
      if (NameOf(in_run) == "t") AppendRun(in_run, out);
    }
  }
}

void Unescape(std::string& text, size_t start) {
  if (text.find("_x", start) == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = std::string_view(text).substr(start); !rest.empty();) {
    std::array<char16_t, 2> units{};
    size_t count = 0;
    if (const auto unit = EscapeAt(rest)) units[count++] = *unit;
    if (count == 1 && !simdutf::validate_utf16(units.data(), 1)) {
      units[count++] = EscapeAt(rest.substr(kEscapeBytes)).value_or(0);
    }
    std::array<char, 8> bytes{};
    const size_t size = simdutf::convert_utf16_to_utf8(units.data(), count, bytes.data());
    plain += size > 0 ? std::string_view(bytes.data(), size) : rest.substr(0, 1);
    rest.remove_prefix(size > 0 ? count * kEscapeBytes : 1);
  }
  text.replace(start, std::string::npos, plain);
}

SharedStrings::SharedStrings(const Package& package, const std::string& part) {
  if (part.empty() || !package.Has(part)) return;
  struct alignas(64) Piece {
    std::string bytes;
    std::vector<size_t> ends;
  };
  std::array<Piece, kMostWorkers> pieces;
  const auto read = [&](Element string, size_t worker) {
    AppendString(string, pieces[worker].bytes);
    pieces[worker].ends.push_back(pieces[worker].bytes.size());
  };
  const auto end_piece = [&](size_t worker) {
    const Piece piece = std::exchange(pieces[worker], {});
    for (const size_t end : piece.ends) starts_.push_back(bytes_.size() + end);
    bytes_ += piece.bytes;
    if (bytes_.size() + (starts_.size() * sizeof(size_t)) > limits::kSheetBytes) {
      throw package.TooLarge();
    }
  };
  ReadList(package, part, {"", "si", read, end_piece});
}

std::optional<std::string_view> SharedStrings::Find(size_t index) const {
  if (index + 1 >= starts_.size()) return std::nullopt;
  return std::string_view(bytes_).substr(starts_[index], starts_[index + 1] - starts_[index]);
}

}  // namespace lakelet::workbook
