#include "parquet/checksums.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <cstring>

#include "parquet/footer.h"
#include "parquet/page_header.h"

namespace lakelet::parquet {
namespace {

constexpr std::string_view kSealMagic = "LKS1";
constexpr uint64_t kFirstPage = 4;
constexpr uint64_t kTrailerBytes = 8;
constexpr size_t kWord = sizeof(uint32_t);

uint32_t WordAt(std::string_view bytes, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + (index * kWord), kWord);
  return word;
}

std::string Read(const storage::InputFile& file, uint64_t offset, uint64_t size) {
  std::string bytes(size, '\0');
  file.ReadAt(offset, bytes);
  return bytes;
}

// A writer gives checksums to all its pages or to none, so most files need no more than this look.
bool MayHaveChecksums(const storage::InputFile& file) {
  constexpr uint64_t kUsualHeaderBytes = 512;
  if (file.Size() <= kFirstPage) return false;
  const uint64_t size = std::min(kUsualHeaderBytes, file.Size() - kFirstPage);
  return !ReadPageHeader(Read(file, kFirstPage, size)).lacks_checksum;
}

}  // namespace

ChecksumMismatch::ChecksumMismatch(std::string_view path, std::string_view part)
    : Error(ErrorKind::kInvalidData,
            "'{}' is damaged: {} does not match its checksum. Restore the file from a copy. After "
            "SET verify_checksums = false a query reads it as it is, wrong values and all",
            path, part) {}

uint32_t Crc32(std::string_view bytes, uint32_t so_far) {
  return crc32_gzip_refl(so_far, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

std::string Seal(std::span<const uint32_t> header_checksums, std::string_view footer) {
  std::vector<uint32_t> words(header_checksums.begin(), header_checksums.end());
  words.insert(words.end(), {Crc32(footer), static_cast<uint32_t>(footer.size())});
  return std::string(reinterpret_cast<const char*>(words.data()), words.size() * kWord)
      .append(kSealMagic);
}

bool CheckSeal(std::string_view before, std::string_view footer, std::string_view path) {
  if (before.size() < kSealEndBytes || !before.ends_with(kSealMagic)) return false;
  before.remove_prefix(before.size() - kSealEndBytes);
  if (WordAt(before, 1) != footer.size()) return false;  // another program has replaced the footer
  if (WordAt(before, 0) != Crc32(footer)) throw ChecksumMismatch(path, "the footer");
  return true;
}

Checksums::Checksums(const storage::InputFile& file, const Footer* footer) : file_(file) {
  if (!MayHaveChecksums(file)) return;
  try {
    thread_local FooterReader reader;
    footer == nullptr ? FindChunks(reader.Read(file)) : FindChunks(*footer);
  } catch (const ChecksumMismatch&) {
    throw;
  } catch (const Error& error) {
    if (error.Kind() == ErrorKind::kIo) throw;
    chunks_.clear();  // for the other reader to refuse, or to make sense of
  }
}

void Checksums::FindChunks(const Footer& footer) {
  const uint64_t end = file_.Size() - kTrailerBytes - footer.size;
  const uint64_t seal_bytes =
      (footer.row_groups.size() * footer.schema->columns.size() * kWord) + kSealEndBytes;
  const std::string seal =
      footer.is_sealed && seal_bytes <= end ? Read(file_, end - seal_bytes, seal_bytes) : "";
  size_t number = 0;
  for (const RowGroup& group : footer.row_groups) {
    for (const ColumnChunk& column : footer.Chunks(group)) {
      Chunk chunk{FirstPageOf(column), static_cast<uint64_t>(column.compressed_bytes)};
      if (!seal.empty()) chunk.headers = WordAt(seal, number++);
      if (column.is_encrypted || column.is_elsewhere) continue;
      if (chunk.start < end && chunk.size <= end - chunk.start) chunks_.push_back(chunk);
    }
  }
  std::ranges::sort(chunks_, {}, &Chunk::start);
  // No writer lets chunks overlap, and the same bytes must not be checked without end.
  const auto overlap = [](const Chunk& a, const Chunk& b) { return a.start + a.size > b.start; };
  if (std::ranges::adjacent_find(chunks_, overlap) != chunks_.end()) chunks_.clear();
}

// `known` is as much of the chunk as has been read.
void Checksums::CheckChunk(const Chunk& chunk, std::string_view known) const {
  const std::string whole = known.size() < chunk.size ? Read(file_, chunk.start, chunk.size) : "";
  std::string_view rest = whole.empty() ? known.substr(0, chunk.size) : whole;
  uint32_t headers = 0;
  while (!rest.empty()) {
    const PageHeader header = ReadPageHeader(rest);
    if (header.bytes == 0 || header.stored_bytes > rest.size() - header.bytes) break;
    if (header.checksum &&
        *header.checksum != Crc32(rest.substr(header.bytes, header.stored_bytes))) {
      throw ChecksumMismatch(
          file_.Path(), fmt::format("the page at byte {}", chunk.start + chunk.size - rest.size()));
    }
    headers = Crc32(rest.substr(0, header.bytes), headers);
    rest.remove_prefix(header.bytes + header.stored_bytes);
  }
  if (chunk.headers.value_or(headers) != headers) {
    throw ChecksumMismatch(file_.Path(), fmt::format("the column chunk at byte {}", chunk.start));
  }
}

void Checksums::Check(uint64_t offset, std::string_view bytes) const {
  for (auto chunk = std::ranges::lower_bound(chunks_, offset, {}, &Chunk::start);
       chunk != chunks_.end() && chunk->start - offset < bytes.size(); ++chunk) {
    CheckChunk(*chunk, bytes.substr(chunk->start - offset));
  }
}

void Checksums::CheckAll() const {
  for (const Chunk& chunk : chunks_) CheckChunk(chunk, "");
}

}  // namespace lakelet::parquet
