#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "csv/options.h"
#include "csv/streams.h"
#include "storage/spool.h"
#include "storage/storage.h"

namespace lakelet::csv {

// Where a CSV file comes from.
struct Source {
  std::string path;
  storage::FileVersion version;                  // when the file was listed
  std::shared_ptr<storage::Spool> pipe;          // set if it is not a regular file
  std::shared_ptr<const workbook::Sheet> sheet;  // set if it is a workbook that has been read
};

// An open source, as UTF-8 text: for a workbook, one sheet's. Offsets count bytes of that text.
// Callable from any thread.
class Input {
 public:
  Input(const Source& source, const Options& options);

  const std::string& Path() const { return path_; }

  // Null unless it is a workbook.
  const std::shared_ptr<const workbook::Sheet>& Sheet() const { return sheet_; }

  // Set if the text can be read in any order.
  const storage::InputFile* PlainFile() const;

  // The text from `offset` on. The stream must not outlive the input.
  std::unique_ptr<Stream> OpenAt(uint64_t offset) const;

  // The first `size` bytes, or the whole text if it is shorter.
  std::string Start(size_t size) const;

  // The line, from 1, that holds `offset`. This reads the file up to there, so it is for messages.
  uint64_t LineAt(uint64_t offset) const { return LinesAt({&offset, 1})[0]; }
  // The same for ascending offsets, in one pass. In a workbook, lines are rows.
  std::vector<uint64_t> LinesAt(std::span<const uint64_t> offsets) const;

  // How far into the stored bytes the latest stream has come.
  uint64_t StoredBytesRead() const { return stored_bytes_read_; }

  void CheckUnchanged() const;

 private:
  class StoredBytes;

  void OpenWorkbook(const Options& options);

  std::string path_;
  std::shared_ptr<storage::Spool> pipe_;
  std::shared_ptr<const workbook::Sheet> sheet_;
  std::unique_ptr<storage::InputFile> file_;
  Compression compression_ = Compression::kNone;
  std::string encoding_;
  mutable std::atomic<uint64_t> stored_bytes_read_ = 0;
};

}  // namespace lakelet::csv
