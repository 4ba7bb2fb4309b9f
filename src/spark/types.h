#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Spark's types, and its rules in ANSI mode for which may become which.
namespace lakelet::spark {

// Numbers are in their order of precedence.
enum TypeId : uint8_t {
  kVoid,
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kDecimal,
  kFloat,
  kDouble,
  kString,
  kBinary,
  kDate,
  kTimestampNtz,
  kTimestamp,
  kTime,
  kYearMonth,
  kDayTime,
  kCalendar,  // an interval of months, days and microseconds
  kVariant,
  kArray,
  kMap,
  kStruct,
};

enum Unit : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };
std::string_view UnitName(int unit);

inline constexpr int kMaxPrecision = 38;

struct Field;

class Type {
 public:
  Type(TypeId kind = kVoid);  // with the default precision or units
  // Out of line, because they are used everywhere.
  Type(const Type& other);
  Type(Type&& other) noexcept;
  Type& operator=(const Type& other);
  Type& operator=(Type&& other) noexcept;
  ~Type();

  static Type Decimal(int precision, int scale);
  static Type Interval(int first_unit, int last_unit);
  static Type Array(const Type& element);
  static Type Map(const Type& key, const Type& value);
  static Type Struct(std::vector<Field> fields);

  // An array has one, and a map two.
  const std::vector<Field>& Fields() const;
  const Type& Child(size_t index) const;
  Type WithFields(std::vector<Field> fields) const;

  bool IsIntegral() const { return id >= kByte && id <= kLong; }
  bool IsFloating() const { return id == kFloat || id == kDouble; }
  bool IsNumeric() const { return id >= kByte && id <= kDouble; }
  bool IsDatetime() const { return id >= kDate && id <= kTimestamp; }
  bool IsInterval() const { return id == kYearMonth || id == kDayTime; }
  bool IsNested() const { return id >= kArray; }
  bool Contains(TypeId kind) const;

  // Of an integer, or of what stands for one.
  int Bits() const {
    if (IsIntegral()) return 8 << (id - kByte);
    return id == kDate || id == kYearMonth ? 32 : 64;
  }

  bool operator==(const Type& other) const;
  bool operator==(TypeId kind) const { return id == kind; }

  std::string Sql() const;   // ARRAY<STRUCT<a: INT>>
  std::string Name() const;  // array<struct<a:int>>

  TypeId id;
  uint8_t precision = 0;
  uint8_t scale = 0;
  uint8_t first_unit = 0;
  uint8_t last_unit = 0;
  int32_t length = 0;  // of a column that is declared VARCHAR(n); negative for CHAR(n)

 private:
  std::shared_ptr<const std::vector<Field>> fields_;
};

struct Field {
  std::string name;
  Type type;
};

// The decimal that holds every value of an integer type. Other types stay as they are.
Type AsDecimal(const Type& type);

// Gives up digits after the point, down to six, if there are too many in all.
Type AdjustedDecimal(int precision, int scale);

// The least type that both become. With `from_text`, a string may become the other's type.
std::optional<Type> CommonType(const Type& left, const Type& right, bool from_text = true);

// Whether CAST allows it, and whether INSERT does.
bool CanCast(const Type& from, const Type& to);
bool CanAssign(const Type& from, const Type& to);

}  // namespace lakelet::spark
