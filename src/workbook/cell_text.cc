#include "workbook/cell_text.h"

#include <simdutf.h>

#include <array>
#include <charconv>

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

}  // namespace

void ValueText::Start(std::string_view name) {
  in_guide_ |= name == "rPh";
  in_text_ = !in_guide_ && (name == "v" || name == "t");
}

void ValueText::End(std::string_view name) {
  in_guide_ &= name != "rPh";
  in_text_ = false;
}

void ValueText::Add(std::string_view piece) {
  if (!in_text_) return;
  if (text_.size() > limits::kCsvRecordBytes) throw package_.Damaged("a cell's text has no end");
  text_ += piece;
}

std::string_view ValueText::Unescaped() {
  if (text_.find("_x") == std::string::npos) return text_;
  std::string plain;
  for (std::string_view rest = text_; !rest.empty();) {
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
  return text_ = std::move(plain);
}

class SharedStrings::Reader : public XmlListener {
 public:
  Reader(const Package& package, SharedStrings& strings)
      : package_(package), strings_(strings), value_(package) {}

  void Start(std::string_view name, const Attributes& /*attributes*/) override {
    value_.Start(name);
  }

  void Text(std::string_view piece) override { value_.Add(piece); }

  void End(std::string_view name) override {
    value_.End(name);
    if (name != "si") return;
    strings_.bytes_ += value_.Unescaped();
    strings_.starts_.push_back(strings_.bytes_.size());
    value_.Clear();
    if (strings_.bytes_.size() + (strings_.starts_.size() * sizeof(size_t)) > limits::kSheetBytes) {
      throw package_.TooLarge();
    }
  }

 private:
  const Package& package_;
  SharedStrings& strings_;
  ValueText value_;
};

SharedStrings::SharedStrings(const Package& package, const std::string& part) {
  if (part.empty() || !package.Has(part)) return;
  Reader reader(package, *this);
  package.Parse(part, reader);
}

std::optional<std::string_view> SharedStrings::Find(size_t index) const {
  if (index + 1 >= starts_.size()) return std::nullopt;
  return std::string_view(bytes_).substr(starts_[index], starts_[index + 1] - starts_[index]);
}

}  // namespace lakelet::workbook
