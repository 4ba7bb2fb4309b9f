#include "engine/quote.h"

namespace lakelet::engine {
namespace {

std::string Quote(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char byte : text) out.append(byte == quote ? 2 : 1, byte);
  return out + quote;
}

}  // namespace

std::string QuoteName(std::string_view name) {
  return Quote(name, '"');
}

std::string QuoteText(std::string_view text) {
  return Quote(text, '\'');
}

}  // namespace lakelet::engine
