#include "csv/moment.h"

#include <chrono>

#include "csv/powers_of_ten.h"

namespace lakelet::csv {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;

// Reads from the start of a text. After a mismatch it carries on harmlessly, and `Done` is false.
class Reader {
 public:
  explicit Reader(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  bool AtEnd() const { return at_ == end_; }
  bool Done() const { return sound_ && AtEnd(); }
  void Require(bool condition) { sound_ &= condition; }

  char Peek() const { return AtEnd() ? '\0' : *at_; }
  bool AtDigit() const { return static_cast<unsigned>(Peek() - '0') < 10; }

  bool Take(char byte) {
    if (AtEnd() || *at_ != byte) return false;
    ++at_;
    return true;
  }

  int Number(int fewest, int most) {
    int value = 0;
    int count = 0;
    for (; count < most && AtDigit(); ++count) value = (value * 10) + (*at_++ - '0');
    Require(count >= fewest);
    return value;
  }

  int64_t Date(DateOrder order) {
    const bool year_first = order == DateOrder::kYearFirst;
    const int first = year_first ? Number(4, 4) : Number(1, 2);
    const char joint = Peek();
    Require((joint == '-' || joint == '/' || joint == '.') && Take(joint));
    // With short parts and dots it could be a version number.
    const int fewest = year_first && joint == '.' ? 2 : 1;
    const int second = Number(fewest, 2);
    Require(Take(joint));
    const int third = year_first ? Number(fewest, 2) : Number(4, 4);

    const int month = order == DateOrder::kMonthFirst ? first : second;
    const int day_if_year_last = order == DateOrder::kDayFirst ? first : second;
    const auto date = std::chrono::year(year_first ? first : third) / month /
                      (year_first ? third : day_if_year_last);
    Require(date.ok() && date.year() > std::chrono::year(0));
    return std::chrono::sys_days(date).time_since_epoch().count();
  }

  int64_t Time(int hour_digits) {
    const int hour = Number(hour_digits, 2);
    Require(Take(':'));
    const int minute = Number(2, 2);
    const bool has_seconds = Take(':');
    const int second = has_seconds ? Number(2, 2) : 0;
    Require(hour < 24 && minute < 60 && second < 60);
    int64_t micros = ((((hour * 60) + minute) * 60) + second) * kMicrosPerSecond;
    if (has_seconds && Take('.')) {
      const char* start = at_;
      const int fraction = Number(1, 6);
      micros += fraction * kIntegerPowers[6 - (at_ - start)];
      while (Take('0')) {
      }
    }
    return micros;
  }

  int64_t Offset() {
    if (Take('Z')) return 0;
    const bool behind = Take('-');
    Require(behind || Take('+'));
    const int hours = Number(2, 2);
    const int minutes = Take(':') || !AtEnd() ? Number(2, 2) : 0;
    Require(hours < 24 && minutes < 60);
    return ((hours * 60) + minutes) * kMicrosPerSecond * (behind ? -60 : 60);
  }

 private:
  const char* at_;
  const char* end_;
  bool sound_ = true;
};

}  // namespace

[[gnu::flatten]] std::optional<Moment> ParseMoment(std::string_view text, DateOrder order) {
  Reader reader(text);
  Moment moment{.days = reader.Date(order)};
  if (reader.Take(' ') || reader.Take('T')) {
    moment.has_time = true;
    moment.micros = reader.Time(1);
    moment.has_zone = !reader.AtEnd();
    if (moment.has_zone) moment.micros -= reader.Offset();
  }
  return reader.Done() ? std::optional(moment) : std::nullopt;
}

std::optional<int64_t> ParseTimeOfDay(std::string_view text) {
  Reader reader(text);
  const int64_t micros = reader.Time(2);
  return reader.Done() ? std::optional(micros) : std::nullopt;
}

}  // namespace lakelet::csv
