#include "csv/moment.h"

#include <strings.h>

#include <array>
#include <chrono>
#include <span>

#include "csv/powers_of_ten.h"

namespace lakelet::csv {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;

constexpr std::array<std::string_view, 12> kMonths = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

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

  // In any case.
  bool TakeWord(std::string_view word) {
    if (static_cast<size_t>(end_ - at_) < word.size()) return false;
    if (strncasecmp(at_, word.data(), word.size()) != 0) return false;
    at_ += word.size();
    return true;
  }

  // Takes a name in full or by its first three letters. Returns its place from 1, or else 0.
  int TakeName(std::span<const std::string_view> names) {
    for (size_t index = 0; index < names.size(); ++index) {
      if (!TakeWord(names[index].substr(0, 3))) continue;
      if (!TakeWord(names[index].substr(3))) TakeWord(names[index] == "September" ? "t" : "");
      Take('.');
      return static_cast<int>(index) + 1;
    }
    return 0;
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
    return Days(year_first ? first : third, month, year_first ? third : day_if_year_last);
  }

  int64_t NamedDate() {
    const auto take_joint = [&] {
      const bool has_comma = Take(',');
      Require(Take(' ') || Take('-') || Take('/') || has_comma);
    };
    if (TakeName(kWeekdays) != 0) take_joint();
    int month = TakeName(kMonths);
    if (month != 0) take_joint();
    const int day = Number(1, 2);
    for (const std::string_view ending : {"st", "nd", "rd", "th", "."}) TakeWord(ending);
    take_joint();
    if (month == 0) {
      month = TakeName(kMonths);
      take_joint();
    }
    return Days(Number(4, 4), month, day);
  }

  // The time and the offset that may follow a date.
  std::optional<Moment> Finish(int64_t days) {
    Moment moment{.days = days};
    if (!AtEnd() && (Take(' ') || Take('T') || TakeWord(", "))) {
      moment.has_time = true;
      moment.micros = Time(/*is_alone=*/false);
      moment.has_zone = !AtEnd();
      if (moment.has_zone) moment.micros -= Offset();
    }
    return Done() ? std::optional(moment) : std::nullopt;
  }

  int64_t Time(bool is_alone) {
    const char* const first = at_;
    const int hour = Number(1, 2);
    const bool has_two_digits = at_ - first == 2;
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
    const bool is_pm = !AtEnd() && (TakeWord(" pm") || TakeWord("pm") || TakeWord("\u202Fpm"));
    if (is_pm || (!AtEnd() && (TakeWord(" am") || TakeWord("am") || TakeWord("\u202Fam")))) {
      Require(hour >= 1 && hour <= 12);
      return micros + (((is_pm ? 12 : 0) - (hour == 12 ? 12 : 0)) * kMicrosPerSecond * 3600);
    }
    // `3:15` alone is as likely a score or a duration.
    Require(has_two_digits || has_seconds || !is_alone);
    return micros;
  }

 private:
  int64_t Days(int year, int month, int day) {
    const auto date = std::chrono::year(year) / month / day;
    Require(date.ok() && year > 0);
    return std::chrono::sys_days(date).time_since_epoch().count();
  }

  int64_t Offset() {
    Take(' ');
    if (Take('Z') || TakeWord("UTC") || TakeWord("GMT")) return 0;
    const bool behind = Take('-');
    Require(behind || Take('+'));
    const int hours = Number(2, 2);
    const int minutes = Take(':') || !AtEnd() ? Number(2, 2) : 0;
    Require(hours < 24 && minutes < 60);
    return ((hours * 60) + minutes) * kMicrosPerSecond * (behind ? -60 : 60);
  }

  const char* at_;
  const char* end_;
  bool sound_ = true;
};

[[gnu::noinline]] std::optional<Moment> ParseNamedMoment(std::string_view text) {
  Reader reader(text);
  return reader.Finish(reader.NamedDate());
}

}  // namespace

[[gnu::flatten]] std::optional<Moment> ParseMoment(std::string_view text, DateOrder order) {
  Reader reader(text);
  const std::optional<Moment> moment = reader.Finish(reader.Date(order));
  return moment || order != DateOrder::kYearFirst ? moment : ParseNamedMoment(text);
}

std::optional<int64_t> ParseTimeOfDay(std::string_view text) {
  Reader reader(text);
  const int64_t micros = reader.Time(/*is_alone=*/true);
  return reader.Done() ? std::optional(micros) : std::nullopt;
}

}  // namespace lakelet::csv
