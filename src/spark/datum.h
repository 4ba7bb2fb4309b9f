#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spark/calendar.h"
#include "spark/numbers.h"
#include "spark/text.h"

namespace lakelet::spark {

// One value of any type. It owns nothing, and its type is known elsewhere.
//
//   whole  a boolean, an integer, a decimal's digits, days, months or microseconds
//   real   a double, or a float made wider
//   text   a string, a binary, or a variant as JSON
//   items  an array's elements, a struct's fields, or a map's entries of two items each
class Datum {
 public:
  enum class Form : uint8_t { kNull, kWhole, kReal, kText, kItems };

  Datum() = default;
  template <std::integral Integer>
  Datum(Integer whole) : Datum(static_cast<Int128>(whole)) {}
  Datum(Int128 whole)
      : low_(static_cast<uint64_t>(whole)),
        high_(static_cast<int64_t>(whole >> 64)),
        form_(Form::kWhole) {}
  Datum(double real) : low_(std::bit_cast<uint64_t>(real)), form_(Form::kReal) {}
  Datum(std::string_view text) : data_(text.data()), low_(text.size()), form_(Form::kText) {}
  Datum(std::span<const Datum> items)
      : data_(items.data()), low_(items.size()), form_(Form::kItems) {}

  Form Kind() const { return form_; }
  bool IsNull() const { return form_ == Form::kNull; }
  bool Bool() const { return low_ != 0; }
  int64_t Long() const { return static_cast<int64_t>(low_); }
  Int128 Whole() const { return (Int128{high_} << 64) | low_; }
  double Real() const { return std::bit_cast<double>(low_); }
  std::string_view Text() const { return {static_cast<const char*>(data_), low_}; }
  std::span<const Datum> Items() const { return {static_cast<const Datum*>(data_), low_}; }
  const Datum& operator[](size_t item) const { return static_cast<const Datum*>(data_)[item]; }

 private:
  const void* data_ = nullptr;
  uint64_t low_ = 0;
  int64_t high_ = 0;
  Form form_ = Form::kNull;
};

using Datums = std::vector<Datum>;

// Orders values of one type as Spark does: NULL first, NaN last, and -0.0 with 0.0.
int Compare(const Datum& left, const Datum& right);

// Appends bytes that are in that order too.
void AppendSortKey(const Datum& value, std::string& key);

// Stable.
void Sort(Datums& values, bool descending = false);

// What does not change during a statement.
struct Environment {
  const Zone* zone = nullptr;
  ZoneRules rules;
};

// What the making of values needs: the environment, and memory for their texts and items.
class Context {
 public:
  explicit Context(Environment environment);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const Environment& Surroundings() const { return environment_; }
  const Zone& SessionZone() const { return *environment_.zone; }
  const Zone& ZoneNamed(std::string_view name) const;

  // All that is made here lasts until Forget. These make copies.
  Datum Keep(std::string_view text) { return Written(WriteText(text, Room(text.size()))); }
  Datum List(std::span<const Datum> items);
  Datum Pair(const Datum& first, const Datum& second);
  std::span<Datum> NewItems(size_t count);

  // Where to write a text of up to `most` bytes. Nothing else may be made until Written has its
  // end.
  char* Room(size_t most) {
    if (most >= static_cast<size_t>(end_ - next_)) AddBlock(most);
    return next_;
  }
  Datum Written(char* end) { return std::string_view(std::exchange(next_, end), end); }

  // Space for objects that need no destructor, and are yet to be constructed.
  template <class Object>
  Object* Allocate(size_t count) {
    char* start = Room((count * sizeof(Object)) + alignof(Object) - 1);
    start += -reinterpret_cast<uintptr_t>(start) % alignof(Object);
    next_ = start + (count * sizeof(Object));
    return reinterpret_cast<Object*>(start);
  }

  // For building a list whose size is not known. Each call empties the one that there is.
  Datums& ScratchItems() {
    scratch_items_.clear();
    return scratch_items_;
  }

  size_t BytesInUse() const { return capacity_ - (end_ - next_); }
  void Forget();

 private:
  void AddBlock(size_t least);

  Environment environment_;
  std::vector<std::unique_ptr<char, void (*)(void*)>> blocks_;
  size_t capacity_ = 0;   // of them all
  char* next_ = nullptr;  // in the last
  char* end_ = nullptr;
  Datums scratch_items_;
};

}  // namespace lakelet::spark
