#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "storage/storage.h"

// The format has an optional CRC-32 for the contents of each page, which Spark and Lakelet write.
// It has none for the pages' headers or for the footer, so Lakelet adds a seal. That lies just
// before the footer, where no other reader looks, in little-endian words:
//
//   the CRC-32 of the page headers of each column chunk, in the footer's order
//   the CRC-32 of the footer, its length, and "LKS1"
namespace lakelet::parquet {

struct Footer;

class ChecksumMismatch : public Error {
 public:
  ChecksumMismatch(std::string_view path, std::string_view part);
};

uint32_t Crc32(std::string_view bytes, uint32_t so_far = 0);

std::string Seal(std::span<const uint32_t> header_checksums, std::string_view footer);

// Of a seal, after its chunks' checksums.
inline constexpr size_t kSealEndBytes = 12;

// Whether `before`, which ends where `footer` starts, ends in a seal. Throws if that does not
// match.
bool CheckSeal(std::string_view before, std::string_view footer, std::string_view path);

// Checks a file as another reader goes through it. A file without checksums always passes, as does
// one that is not Parquet. Callable from any thread.
class Checksums {
 public:
  // `file` must outlive this. Its footer is read unless it is given, and if that is damaged this
  // throws ChecksumMismatch.
  explicit Checksums(const storage::InputFile& file, const Footer* footer = nullptr);

  // Checks each column chunk that starts within `bytes`, which were read at `offset`.
  void Check(uint64_t offset, std::string_view bytes) const;

  void CheckAll() const;

 private:
  struct Chunk {
    uint64_t start = 0;
    uint64_t size = 0;
    std::optional<uint32_t> headers;  // from the seal
  };

  void FindChunks(const Footer& footer);
  void CheckChunk(const Chunk& chunk, std::string_view known) const;

  const storage::InputFile& file_;
  std::vector<Chunk> chunks_;  // by start
};

}  // namespace lakelet::parquet
