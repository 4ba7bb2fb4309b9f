#pragma once

#include <memory>
#include <string_view>

#include "storage/storage.h"

namespace lakelet::parquet {

struct FooterBytes {
  std::shared_ptr<const char> owner;
  std::string_view encoded;  // without the length and the magic number after it
  bool is_sealed = false;
};

// Fetches the footer in at most two reads, or throws an Error that says what the file is instead.
FooterBytes ReadFooterBytes(const storage::InputFile& file);

}  // namespace lakelet::parquet
