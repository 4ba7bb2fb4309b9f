#include "rows.h"

#include <cstring>

#include "values.h"

namespace lakelet::node {
namespace {

using engine::Datum;
using engine::PackedColumn;

constexpr int64_t kLargestSafeInteger = (int64_t{1} << 53) - 1;
// JavaScript limits the length of a string, and a long text gains nothing from being joined.
constexpr size_t kLongestJoined = 4096;

template <class Item, class Stored>
Napi::Value ArrayOf(Napi::Env env, const std::vector<Stored>& items) {
  auto array = Napi::TypedArrayOf<Item>::New(env, items.size());
  std::memcpy(array.Data(), items.data(), items.size() * sizeof(Item));
  return {env, array};
}

PackedColumn ColumnOf(const Napi::Object& flat) {
  using Tag = FlatColumn::Tag;
  const auto tags = flat.Get("tags").As<Napi::Uint8Array>();
  const auto numbers = flat.Get("numbers").As<Napi::Float64Array>();
  const auto pieces = flat.Get("texts").As<Napi::Array>();
  Datum others = DatumOf(flat.Get("others"));
  PackedColumn column;
  column.Reserve(tags.ElementLength());
  std::string piece;
  std::string_view texts;
  uint32_t pieces_read = 0;
  for (size_t row = 0; row < tags.ElementLength(); ++row) {
    const double number = numbers[row];
    switch (static_cast<Tag>(tags[row])) {
      case Tag::kNumber:
        column.AddReal(number);
        break;
      case Tag::kDate:
        column.Add(PackedColumn::Tag::kTimestamp, static_cast<int64_t>(number) * 1000);
        break;
      case Tag::kBoolean:
        column.Add(PackedColumn::Tag::kBoolean, static_cast<int64_t>(number));
        break;
      case Tag::kText: {
        if (texts.empty()) texts = piece = pieces.Get(pieces_read++).ToString();
        const size_t size = texts.find('\0');
        column.AddText(texts.substr(0, size));
        texts.remove_prefix(size + 1);
        break;
      }
      case Tag::kOther:
        column.Add(std::move(std::get<Datum::List>(others.value).at(static_cast<size_t>(number))));
        break;
      default:
        column.PadTo(row + 1);
    }
  }
  return column;
}

}  // namespace

FlatColumn::FlatColumn(const PackedColumn& column) {
  tags_.reserve(column.Size());
  numbers_.reserve(column.Size());
  for (size_t row = 0; row < column.Size(); ++row) Add(column, row);
}

void FlatColumn::Add(const PackedColumn& column, size_t row) {
  using enum PackedColumn::Tag;
  const int64_t cell = column.CellAt(row);
  const auto count = static_cast<double>(cell);
  const bool is_safe = cell >= -kLargestSafeInteger && cell <= kLargestSafeInteger;
  switch (column.TagAt(row)) {
    case kNull:
      return Add(Tag::kNull, 0);
    case kBoolean:
      return Add(Tag::kBoolean, count);
    case kInteger:
      return is_safe ? Add(Tag::kNumber, count) : AddOther({cell});
    case kReal:
      return Add(Tag::kNumber, column.RealAt(row));
    case kDate:
      return Add(Tag::kDate, count * 86'400'000);
    case kTimestamp:
    case kInstant:
      if (!is_safe) return AddOther(column.At(row));
      return cell % 1000 == 0 ? Add(Tag::kDate, count / 1000) : Add(Tag::kFineDate, count);
    case kRepeat:
      return Add(Tag::kRepeat, count);
    case kText: {
      const std::string_view text = column.TextAt(row);
      if (text.size() > kLongestJoined || text.find('\0') != text.npos) break;
      texts_.append(text).push_back('\0');
      return Add(Tag::kText, 0);
    }
    case kOther:
      if (const auto number = NumberFor(column.OtherAt(row))) return Add(Tag::kNumber, *number);
  }
  AddOther(column.At(row));
}

void FlatColumn::Add(Tag tag, double number) {
  tags_.push_back(tag);
  numbers_.push_back(number);
}

void FlatColumn::AddOther(Datum value) {
  Add(Tag::kOther, static_cast<double>(others_.size()));
  others_.push_back(std::move(value));
}

Napi::Object FlatColumn::ToObject(Napi::Env env) const {
  auto pieces = Napi::Array::New(env, 1);
  pieces.Set(0U, texts_);
  auto object = Napi::Object::New(env);
  object.Set("tags", ArrayOf<uint8_t>(env, tags_));
  object.Set("numbers", ArrayOf<double>(env, numbers_));
  object.Set("texts", pieces);
  object.Set("others", ValueOf(env, {others_}));
  return object;
}

engine::PackedRows RowsOf(const Napi::Array& columns) {
  engine::PackedRows rows;
  for (uint32_t index = 0; index < columns.Length(); ++index) {
    const auto flat = columns.Get(index).As<Napi::Object>();
    rows.names.push_back(flat.Get("name").ToString());
    rows.columns.push_back(ColumnOf(flat));
  }
  return rows;
}

}  // namespace lakelet::node
