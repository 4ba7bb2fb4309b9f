#include "parquet/write/column_encoder.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "parquet/checksums.h"
#include "parquet/write/bit_packing.h"

namespace lakelet::parquet {
namespace {

constexpr size_t kPageEntries = 20'480;
constexpr size_t kPageBytes = size_t{1} << 20;
constexpr size_t kLargestPage = size_t{1} << 30;
constexpr size_t kDictionaryValues = 32'000;
constexpr size_t kDictionaryBytes = size_t{1} << 20;
constexpr size_t kValuesToJudgeBy = 8'192;

int WidthFor(size_t largest) {
  return std::max(1, static_cast<int>(std::bit_width(largest)));
}

std::vector<int64_t> NansOfEach(std::string_view floats, Physical physical) {
  std::vector<int64_t> nans;
  for (size_t at = 0; at < floats.size(); at += WidthOf(physical)) {
    Statistics one;
    one.Include(floats.substr(at, WidthOf(physical)), physical);
    nans.push_back(one.nans);
  }
  return nans;
}

}  // namespace

// Cuts what an encoder holds into pages, each of whole rows.
class ColumnEncoder::Pages {
 public:
  Pages(const ColumnEncoder& source, EncodedChunk& chunk, std::string& out)
      : source_(source),
        column_(source.column_),
        chunk_(chunk),
        out_(out),
        codes_(source.codes_),
        plain_(source.plain_) {}

  void Write() {
    const size_t start = out_.size();
    const size_t coded_entries = *source_.coded_entries_;
    if (coded_entries > 0) {
      Emit(kDictionaryPage, source_.dictionary_.Plain(), source_.dictionary_.Size(),
           kPlainEncoding);
      chunk_.dictionary_bytes = static_cast<int64_t>(out_.size() - start);
    }
    while (next_ < coded_entries) WriteCoded(coded_entries);
    while (next_ < source_.entries_) WritePlain();
    chunk_.bytes = static_cast<int64_t>(out_.size() - start);
  }

 private:
  bool StartsRow(size_t entry) const {
    return source_.repetitions_.empty() || source_.repetitions_[entry] == 0;
  }

  bool HasValue(size_t entry) const {
    return source_.definitions_.empty() || source_.definitions_[entry] == column_.definition_level;
  }

  size_t PageEnd(size_t limit) const {
    size_t end = std::min(limit, next_ + kPageEntries);
    while (end < limit && !StartsRow(end)) ++end;
    return end;
  }

  size_t ValuesUpTo(size_t end) const {
    if (source_.definitions_.empty()) return end - next_;
    const uint8_t* levels = source_.definitions_.data();
    return std::count(levels + next_, levels + end, static_cast<uint8_t>(column_.definition_level));
  }

  // Moves `end` back if the page would be too large.
  size_t ByteArraysUpTo(size_t& end) const {
    if (end == source_.entries_ && plain_.size() <= kPageBytes) return plain_.size();
    std::string_view rest = plain_;
    for (size_t entry = next_; entry < end; ++entry) {
      if (plain_.size() - rest.size() >= kPageBytes && StartsRow(entry)) {
        end = entry;
      } else if (HasValue(entry)) {
        TakeByteArray(rest);
      }
    }
    return plain_.size() - rest.size();
  }

  void WriteCoded(size_t limit) {
    const size_t end = PageEnd(limit);
    const size_t count = ValuesUpTo(end);
    const int width = WidthFor(source_.dictionary_.Size() - 1);
    std::string& page = BeginPage(end);
    page.push_back(static_cast<char>(width));
    AppendHybrid(codes_.first(count), width, page);
    codes_ = codes_.subspan(count);
    Emit(kDataPage, page, end - next_, kDictionaryEncoding);
    next_ = end;
    ++chunk_.coded_pages;
  }

  void WritePlain() {
    size_t end = PageEnd(source_.entries_);
    const size_t width = WidthOf(column_.physical);
    const size_t bytes = width == 0 ? ByteArraysUpTo(end) : ValuesUpTo(end) * width;
    std::string& page = BeginPage(end);
    if (column_.physical == Physical::kBoolean) {
      std::vector<uint8_t> flags(bytes / width);
      for (size_t i = 0; i < flags.size(); ++i) flags[i] = plain_[i * width];
      AppendPacked<uint8_t>(flags, 1, page);
    } else {
      page.append(plain_.substr(0, bytes));
    }
    chunk_.statistics.Include(plain_.substr(0, bytes), column_.physical);
    plain_.remove_prefix(bytes);
    Emit(kDataPage, page, end - next_, kPlainEncoding);
    next_ = end;
    ++chunk_.plain_pages;
  }

  std::string& BeginPage(size_t end) {
    thread_local std::string page;
    page.clear();
    AppendLevels(source_.repetitions_, column_.repetition_level, end, page);
    AppendLevels(source_.definitions_, column_.definition_level, end, page);
    return page;
  }

  void AppendLevels(std::span<const uint8_t> levels, int top, size_t end, std::string& page) const {
    if (top == 0) return;
    const size_t start = page.size();
    page.resize(start + sizeof(uint32_t));
    if (levels.empty()) {
      AppendRun(top, end - next_, WidthFor(top), page);
    } else {
      AppendHybrid(levels.subspan(next_, end - next_), WidthFor(top), page);
    }
    const auto size = static_cast<uint32_t>(page.size() - start - sizeof(uint32_t));
    std::memcpy(&page[start], &size, sizeof(size));
  }

  void Emit(PageType type, std::string_view page, size_t count, Encoding encoding) {
    if (page.size() > kLargestPage) {
      throw Error(ErrorKind::kUnsupported,
                  "A row has more than 1 GB in the column '{}'. Split it into several rows",
                  column_.path);
    }
    thread_local std::string scratch;
    const std::string_view stored = Compress(source_.codec_, page, scratch);
    const size_t start = out_.size();
    ThriftWriter header(out_);
    header.Struct(ThriftWriter::kItem, [&] {
      header.Int32(1, type);
      header.Int32(2, std::ssize(page));
      header.Int32(3, std::ssize(stored));
      header.Int32(4, static_cast<int32_t>(Crc32(stored)));
      header.Struct(type == kDataPage ? 5 : 7, [&] {
        header.Int32(1, static_cast<int64_t>(count));
        header.Int32(2, encoding);
        if (type != kDataPage) return;
        header.Int32(3, kRleEncoding);
        header.Int32(4, kRleEncoding);
      });
    });
    chunk_.uncompressed_bytes += static_cast<int64_t>(out_.size() - start + page.size());
    chunk_.headers_checksum = Crc32(std::string_view(out_).substr(start), chunk_.headers_checksum);
    out_.append(stored);
  }

  const ColumnEncoder& source_;
  const Column& column_;
  EncodedChunk& chunk_;
  std::string& out_;
  // What is still to be written.
  size_t next_ = 0;
  std::span<const uint32_t> codes_;
  std::string_view plain_;
};

ColumnEncoder::ColumnEncoder(const Column& column, Codec codec)
    : column_(column), codec_(codec), dictionary_(column.physical) {}

void ColumnEncoder::AddLevels(size_t entries, std::span<const uint8_t> repetitions,
                              std::span<const uint8_t> definitions) {
  if (!coded_entries_ && !DictionaryPays()) CloseDictionary();
  repetitions_.insert(repetitions_.end(), repetitions.begin(), repetitions.end());
  const auto top = static_cast<uint8_t>(column_.definition_level);
  if (!definitions.empty()) {
    definitions_.resize(entries_, top);
    definitions_.insert(definitions_.end(), definitions.begin(), definitions.end());
  } else if (!definitions_.empty()) {
    definitions_.resize(entries_ + entries, top);
  }
  entries_ += entries;
}

bool ColumnEncoder::DictionaryPays() const {
  const auto mostly_new = [&](size_t of_values, size_t percent) {
    return codes_.size() >= of_values && dictionary_.Size() * 100 > codes_.size() * percent;
  };
  if (mostly_new(kValuesToJudgeBy, 90) || (was_plain_ && mostly_new(kValuesToJudgeBy / 8, 99))) {
    return false;
  }
  return column_.physical != Physical::kBoolean && dictionary_.Size() <= kDictionaryValues &&
         dictionary_.Plain().size() <= kDictionaryBytes;
}

// The values so far stay coded, unless they are as small stored plain or the dictionary is huge.
void ColumnEncoder::CloseDictionary() {
  coded_entries_ = entries_;
  if (dictionary_.Size() * 2 < codes_.size() && dictionary_.Plain().size() <= kLargestPage) return;
  size_t plain_bytes = 0;
  for (const uint32_t code : codes_) plain_bytes += dictionary_.Plain(code).size();
  const size_t code_bytes = codes_.size() * WidthFor(dictionary_.Size()) / 8;
  const size_t dictionary_bytes = dictionary_.Plain().size();
  if (plain_bytes > dictionary_bytes + code_bytes && dictionary_bytes <= kLargestPage) return;
  for (const uint32_t code : codes_) plain_.append(dictionary_.Plain(code));
  codes_.clear();
  dictionary_.Clear();
  coded_entries_ = 0;
}

uint32_t* ColumnEncoder::AddCodes(size_t count) {
  codes_.resize(codes_.size() + count);
  return codes_.data() + codes_.size() - count;
}

template <class Bits>
void ColumnEncoder::AddNumbers(std::span<const Bits> values) {
  if (coded_entries_) {
    plain_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  } else {
    dictionary_.Encode(values, AddCodes(values.size()));
  }
}

void ColumnEncoder::AddValues(std::span<const uint32_t> values) {
  AddNumbers(values);
}

void ColumnEncoder::AddValues(std::span<const uint64_t> values) {
  AddNumbers(values);
}

void ColumnEncoder::AddValues(std::span<const std::string_view> values) {
  if (coded_entries_) return AppendPlain(values, column_.physical, plain_);
  uint32_t* codes = AddCodes(values.size());
  for (const std::string_view value : values) *codes++ = dictionary_.Encode(value);
}

size_t ColumnEncoder::Bytes() const {
  return repetitions_.size() + definitions_.size() + (codes_.size() * sizeof(uint32_t)) +
         dictionary_.Plain().size() + plain_.size();
}

EncodedChunk ColumnEncoder::Finish(std::string& out) {
  if (!coded_entries_) CloseDictionary();
  EncodedChunk chunk{.entries = static_cast<int64_t>(entries_)};
  if (!codes_.empty() && plain_.empty()) chunk.distinct = dictionary_.Size();
  chunk.statistics.Include(dictionary_.Plain(), column_.physical);
  if (chunk.statistics.nans > 0) {
    const std::vector<int64_t> is_nan = NansOfEach(dictionary_.Plain(), column_.physical);
    chunk.statistics.nans = 0;
    for (const uint32_t code : codes_) chunk.statistics.nans += is_nan[code];
  }
  std::vector<int64_t>& histogram = chunk.statistics.definition_levels;
  histogram.resize(column_.definition_level + 1);
  for (const uint8_t level : definitions_) ++histogram[level];
  if (definitions_.empty()) histogram.back() = chunk.entries;
  Pages(*this, chunk, out).Write();

  was_plain_ = codes_.empty();
  entries_ = 0;
  repetitions_.clear();
  definitions_.clear();
  dictionary_.Clear();
  codes_.clear();
  coded_entries_.reset();
  plain_.clear();
  return chunk;
}

}  // namespace lakelet::parquet
