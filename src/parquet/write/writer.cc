#include "parquet/write/writer.h"

#include <array>

#include "parquet/checksums.h"

namespace lakelet::parquet {
namespace {

using Wire = ThriftWriter::Wire;
constexpr int kItem = ThriftWriter::kItem;
constexpr std::string_view kMagic = "PAR1";
constexpr size_t kLongestBound = 256;

void DescribeStatistics(const Column& column, const EncodedChunk& chunk, ThriftWriter& out) {
  const Statistics& statistics = chunk.statistics;
  out.Int64(3, statistics.NullsAt(column.definition_level));
  if (chunk.distinct) out.Int64(4, *chunk.distinct);
  // Readers that sort NaN last would skip it by bounds that leave it out.
  if (statistics.min && statistics.nans == 0) {
    const std::string min = BoundBytes(*statistics.min, column.physical);
    const std::string max = BoundBytes(*statistics.max, column.physical);
    if (min.size() <= kLongestBound && max.size() <= kLongestBound) {
      out.Binary(5, max);
      out.Binary(6, min);
      out.Bool(7, true);  // both are exact
      out.Bool(8, true);
    }
  }
  if (column.type.kind == Kind::kFloat) out.Int64(9, statistics.nans);
}

// From these a reader learns whether the dictionary holds every value.
void DescribePageCounts(int id, const EncodedChunk& chunk, ThriftWriter& out) {
  std::vector<std::array<int, 3>> counts;
  if (chunk.coded_pages > 0) {
    counts = {{kDictionaryPage, kPlainEncoding, 1},
              {kDataPage, kDictionaryEncoding, chunk.coded_pages}};
  }
  if (chunk.plain_pages > 0) counts.push_back({kDataPage, kPlainEncoding, chunk.plain_pages});
  out.BeginList(id, Wire::kStruct, counts.size());
  for (const std::array<int, 3>& count : counts) {
    out.Struct(kItem, [&] {
      for (int i = 0; i < 3; ++i) out.Int32(i + 1, count[i]);
    });
  }
}

}  // namespace

Writer::Writer(std::unique_ptr<storage::OutputFile> file, const Layout& layout, Codec codec)
    : layout_(layout),
      codec_(codec),
      file_(std::move(file)),
      size_(std::ssize(kMagic)),
      statistics_(layout.Columns().size()) {
  file_->Append(kMagic);
}

void Writer::Describe(size_t column, const EncodedChunk& chunk, int64_t start,
                      ThriftWriter& out) const {
  const Column& leaf = layout_.Columns()[column];
  const bool has_dictionary = chunk.coded_pages > 0;
  out.Int32(1, static_cast<int>(leaf.physical));
  out.BeginList(2, Wire::kI32, has_dictionary ? 3 : 2);
  out.Int32(kItem, kPlainEncoding);
  out.Int32(kItem, kRleEncoding);
  if (has_dictionary) out.Int32(kItem, kDictionaryEncoding);
  out.BeginList(3, Wire::kBinary, layout_.PathOf(column).size());
  for (const std::string& name : layout_.PathOf(column)) out.Binary(kItem, name);
  out.Int32(4, static_cast<int>(codec_));
  out.Int64(5, chunk.entries);
  out.Int64(6, chunk.uncompressed_bytes);
  out.Int64(7, chunk.bytes);
  out.Int64(9, start + chunk.dictionary_bytes);
  if (has_dictionary) out.Int64(11, start);
  out.Struct(12, [&] { DescribeStatistics(leaf, chunk, out); });
  DescribePageCounts(13, chunk, out);
  if (leaf.definition_level <= 1) return;
  // Tells the nulls of a field from those of the fields around it.
  out.Struct(16, [&] {
    out.BeginList(3, Wire::kI64, chunk.statistics.definition_levels.size());
    for (const int64_t count : chunk.statistics.definition_levels) out.Int64(kItem, count);
  });
}

void Writer::Append(const EncodedRowGroup& group) {
  if (group.rows == 0) return;
  const std::scoped_lock lock(mutex_);
  file_->Append(group.pages);
  ThriftWriter out(described_groups_);
  out.Struct(kItem, [&] {
    int64_t start = size_;
    int64_t uncompressed_bytes = 0;
    out.BeginList(1, Wire::kStruct, group.chunks.size());
    for (size_t column = 0; column < group.chunks.size(); ++column) {
      const EncodedChunk& chunk = group.chunks[column];
      out.Struct(kItem, [&] {
        out.Int64(2, 0);  // an offset that the format requires and no longer uses
        out.Struct(3, [&] { Describe(column, chunk, start, out); });
      });
      statistics_[column].Include(chunk.statistics);
      header_checksums_.push_back(chunk.headers_checksum);
      start += chunk.bytes;
      uncompressed_bytes += chunk.uncompressed_bytes;
    }
    out.Int64(2, uncompressed_bytes);
    out.Int64(3, group.rows);
    out.Int64(5, size_);
    out.Int64(6, std::ssize(group.pages));
  });
  size_ += std::ssize(group.pages);
  rows_ += group.rows;
  ++groups_;
}

void Writer::Close() {
  const std::scoped_lock lock(mutex_);
  std::string footer;
  ThriftWriter out(footer);
  out.Struct(kItem, [&] {
    out.Int32(1, 1);
    layout_.Describe(2, out);
    out.Int64(3, rows_);
    out.BeginList(4, Wire::kStruct, groups_);
    footer.append(described_groups_);
    out.Binary(6, "lakelet version " LAKELET_VERSION);
    // Bounds are in the order of each column's type.
    out.BeginList(7, Wire::kStruct, statistics_.size());
    for (size_t i = 0; i < statistics_.size(); ++i) out.Struct(kItem, [&] { out.EmptyStruct(1); });
  });
  const auto size = static_cast<uint32_t>(footer.size());
  footer.insert(0, Seal(header_checksums_, footer));
  footer.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(kMagic);
  file_->Append(footer);
  file_.reset();
  size_ += std::ssize(footer);
}

uint64_t Writer::Size() const {
  const std::scoped_lock lock(mutex_);
  return size_;
}

int64_t Writer::Rows() const {
  const std::scoped_lock lock(mutex_);
  return rows_;
}

}  // namespace lakelet::parquet
