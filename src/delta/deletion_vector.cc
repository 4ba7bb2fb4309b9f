#include "delta/deletion_vector.h"

#include <isa-l/crc.h>

#include <algorithm>

#include "base/error.h"
#include "delta/paths.h"

namespace lakelet::delta {
namespace {

constexpr std::string_view kZ85 =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
constexpr size_t kUuidCharacters = 20;

// The first four bytes of a payload: 1681511377 and 1681511376, little-endian.
constexpr std::string_view kPortableMagic = "\xd1\xd3\x39\x64";
constexpr std::string_view kNativeMagic = "\xd0\xd3\x39\x64";

uint32_t BigEndian(std::string_view bytes) {
  uint32_t word = 0;
  for (const char byte : bytes.substr(0, 4)) word = (word << 8) | static_cast<uint8_t>(byte);
  return word;
}

uint32_t LittleEndian(std::string_view bytes) {
  return __builtin_bswap32(BigEndian(bytes));
}

void AppendBigEndian(uint32_t word, std::string& bytes) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
}

uint32_t Checksum(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string EncodeZ85(std::string_view bytes) {
  std::string text;
  for (; !bytes.empty(); bytes.remove_prefix(4)) {
    for (uint32_t power = 85 * 85 * 85 * 85; power > 0; power /= 85) {
      text += kZ85[BigEndian(bytes) / power % 85];
    }
  }
  return text;
}

// Stops at a character outside the alphabet, so that the result is too short.
std::string DecodeZ85(std::string_view text) {
  std::string bytes;
  text = text.substr(0, text.find_first_not_of(kZ85));
  for (; text.size() >= 5; text.remove_prefix(5)) {
    // No whole word starts with #. Some writers put one for each byte that a last word lacks.
    const size_t missing = std::min<size_t>(text.find_first_not_of('#'), 4);
    uint32_t word = 0;
    for (const char digit : text.substr(missing, 5 - missing)) {
      word = (word * 85) + static_cast<uint32_t>(kZ85.find(digit));
    }
    AppendBigEndian(word, bytes);
    bytes.erase(bytes.size() - 4, missing);
  }
  return bytes;
}

std::string FileName(const Uuid& uuid) {
  return "deletion_vector_" + UuidText(uuid) + ".bin";
}

// Spark's older layout lists 32-bit bitmaps, each after its length, where the portable one has
// keys.
std::string NativeToPortable(std::string_view rest) {
  if (rest.size() < 4) return "";
  const uint32_t count = LittleEndian(rest);
  std::string portable = std::string(rest.substr(0, 4)) + std::string(4, '\0');
  rest.remove_prefix(4);
  for (uint32_t key = 0; key < count && rest.size() >= 4; ++key) {
    const std::string_view bitmap = rest.substr(4, LittleEndian(rest));
    AppendBigEndian(__builtin_bswap32(key), portable);
    portable += bitmap;
    rest.remove_prefix(4 + bitmap.size());
  }
  return portable;
}

std::optional<RowSet> ParsePayload(std::string_view payload) {
  if (payload.starts_with(kPortableMagic)) return RowSet::Parse(payload.substr(4));
  if (payload.starts_with(kNativeMagic)) return RowSet::Parse(NativeToPortable(payload.substr(4)));
  return std::nullopt;
}

// Empty if the entry's length or checksum is wrong.
std::string ReadPayload(const storage::InputFile& file, const DeletionVector& vector) {
  const auto offset = static_cast<uint64_t>(vector.offset.value_or(0));
  const auto size = static_cast<uint64_t>(vector.size);
  if (std::max(offset, size) > file.Size() || offset + size + 8 > file.Size()) return "";
  std::string entry(size + 8, '\0');
  file.ReadAt(offset, entry);
  const std::string payload = entry.substr(4, size);
  const bool sound =
      BigEndian(entry) == size && BigEndian(entry.substr(4 + size)) == Checksum(payload);
  return sound ? payload : "";
}

}  // namespace

std::optional<std::string> DeletionVectorPath(std::string_view root, const DeletionVector& vector) {
  const std::string_view text = vector.path_or_inline;
  if (vector.storage_type == "i") return std::nullopt;
  if (vector.storage_type == "p") return ResolveUri(root, text);
  const std::string_view prefix = text.substr(0, text.size() - kUuidCharacters);
  const std::string bytes = DecodeZ85(text.substr(prefix.size()));
  Uuid uuid{};
  if (vector.storage_type != "u" || bytes.size() != uuid.size()) {
    throw Error(ErrorKind::kInvalidData, "The log of '{}' has a damaged deletion vector: '{}{}'",
                root, vector.storage_type, text);
  }
  std::ranges::copy(bytes, uuid.begin());
  return fmt::format("{}/{}{}{}", root, prefix, prefix.empty() ? "" : "/", FileName(uuid));
}

RowSet ReadDeletedRows(storage::Storage& storage, std::string_view root, const DataFile& file) {
  if (!file.deletion_vector) return {};
  const DeletionVector& vector = *file.deletion_vector;
  const std::optional<std::string> path = DeletionVectorPath(root, vector);
  std::optional<RowSet> rows = ParsePayload(
      path ? ReadPayload(*storage.Open(*path), vector)
           : DecodeZ85(vector.path_or_inline).substr(0, static_cast<size_t>(vector.size)));
  if (!rows || rows->Size() != vector.cardinality) {
    throw Error(
        ErrorKind::kInvalidData,
        "[DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH] The deletion vector of '{}', in '{}', is "
        "damaged. Restore it from a copy",
        file.path, path.value_or("the log"));
  }
  return std::move(*rows);
}

std::shared_ptr<const DeletionVector> DeletionVectorFile::Append(RowSet& rows) {
  const std::string payload = std::string(kPortableMagic) + rows.Serialize();
  auto vector = std::make_shared<DeletionVector>(
      DeletionVector{.storage_type = "u",
                     .path_or_inline = EncodeZ85(std::string(uuid_.begin(), uuid_.end())),
                     .offset = std::ssize(bytes_),
                     .size = std::ssize(payload),
                     .cardinality = rows.Size()});
  AppendBigEndian(static_cast<uint32_t>(payload.size()), bytes_);
  bytes_ += payload;
  AppendBigEndian(Checksum(payload), bytes_);
  return vector;
}

std::string DeletionVectorFile::Name() const {
  return FileName(uuid_);
}

}  // namespace lakelet::delta
