#include "engine/csv/normalize_name.h"

#include <duckdb/parser/keyword_helper.hpp>
#include <utf8proc.hpp>

#include <cctype>
#include <cstdlib>
#include <memory>

namespace lakelet::engine {

std::string NormalizeName(const std::string& name) {
  // Decomposed, a letter with an accent keeps its letter.
  const std::unique_ptr<uint8_t, void (*)(void*)> decomposed(
      duckdb::utf8proc_NFKD(reinterpret_cast<const uint8_t*>(name.data()), std::ssize(name)),
      std::free);
  std::string plain;
  bool after_space = false;
  for (const uint8_t* byte = decomposed.get(); byte != nullptr && *byte != 0; ++byte) {
    if (*byte >= 0x80) continue;
    after_space |= std::isspace(*byte) != 0;
    if (std::isalnum(*byte) == 0 && *byte != '_') continue;
    if (after_space && !plain.empty()) plain += '_';
    plain += static_cast<char>(std::tolower(*byte));
    after_space = false;
  }
  using enum duckdb::KeywordCategory;
  const auto keyword = duckdb::KeywordHelper::KeywordCategoryType(plain);
  const bool needs_quotes = plain.empty() || std::isdigit(plain[0]) != 0 ||
                            keyword == KEYWORD_RESERVED || keyword == KEYWORD_UNRESERVED ||
                            keyword == KEYWORD_TYPE_FUNC;
  return needs_quotes ? "_" + plain : plain;
}

}  // namespace lakelet::engine
