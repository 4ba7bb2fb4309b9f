#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::workbook {

// The zip archive that a workbook is. For one thread at a time.
class Package {
 public:
  // `file` must outlive the package. `check_cancelled`, if set, is called now and then.
  Package(const storage::InputFile& file, size_t threads, std::function<void()> check_cancelled);
  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;
  ~Package();

  const std::string& Path() const { return file_.Path(); }
  // How many may parse its parts.
  size_t Threads() const { return threads_; }
  bool Has(const std::string& part) const;

  // The bytes, up to `most`, that a file of this size may unpack to.
  uint64_t Room(uint64_t most) const;

  Error Damaged(std::string_view how) const;
  Error TooLarge() const;

 private:
  friend class PartStream;
  struct Archive;

  const storage::InputFile& file_;
  size_t threads_;
  std::function<void()> check_cancelled_;
  std::unique_ptr<Archive> archive_;
};

// The bytes of one part, unpacked as they are asked for.
class PartStream {
 public:
  PartStream(const Package& package, std::string part);
  PartStream(const PartStream&) = delete;
  PartStream& operator=(const PartStream&) = delete;
  ~PartStream();

  // Appends so many bytes, or else returns false: then the part has ended, and its checksum held.
  bool Append(size_t size, std::string& out);

 private:
  struct State;

  const Package& package_;
  std::string part_;
  std::unique_ptr<State> state_;
};

// Nothing unless `text` is all digits.
std::optional<uint32_t> WholeNumber(std::string_view text);

}  // namespace lakelet::workbook
