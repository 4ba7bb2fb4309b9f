#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace lakelet::engine {

// A value on its way to or from another language.
struct Datum {
  struct Moment {
    enum class Kind : uint8_t { kDate, kTime, kTimestamp, kInstant, kDuration };
    Kind kind;
    int64_t count;       // days since 1970 for a date, and otherwise microseconds
    int32_t months = 0;  // those of a duration, each of which is also 30 days of the count
  };
  struct Spelled {
    enum class Kind : uint8_t { kInteger, kDecimal, kUuid, kBytes };
    Kind kind;
    std::string text;  // an integer is spelled only if it needs more than 64 bits
  };
  using List = std::vector<Datum>;
  struct Field;
  using Fields = std::vector<Field>;
  struct Map {
    List keys_and_values;  // by turns
  };

  template <class T>
  const T* If() const {
    return std::get_if<T>(&value);
  }
  bool IsNull() const { return value.index() == 0; }

  std::variant<std::monostate, bool, int64_t, double, std::string, Moment, Spelled, List, Fields,
               Map>
      value;
};

struct Datum::Field {
  std::string name;
  Datum value;
};

}  // namespace lakelet::engine
