#include "render/quantity.h"

#include <fmt/format.h>

namespace lakelet::render {

std::string GroupDigits(uint64_t number) {
  return fmt::to_string(fmt::group_digits(number));
}

std::string Quantity(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", GroupDigits(count), noun, count == 1 ? "" : "s");
}

std::string ByteSize(uint64_t bytes) {
  if (bytes < 1000) return Quantity(bytes, "byte");
  double size = static_cast<double>(bytes) / 1000;
  const char* prefix = "kMGTPE";
  for (; size >= 999.95; ++prefix) size /= 1000;
  return fmt::format("{:.1f} {}B", size, *prefix);
}

}  // namespace lakelet::render
