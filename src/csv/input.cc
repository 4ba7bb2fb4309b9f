#include "csv/input.h"

#include <simdutf.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "storage/watched_file.h"

namespace lakelet::csv {
namespace {

constexpr size_t kPieceBytes = size_t{256} << 10;
constexpr size_t kSignatureBytes = 4;

Compression CompressionOf(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return Compression::kGzip;
  // A zstd file may start with a frame to skip.
  if (start == "\x28\xB5\x2F\xFD" || start.ends_with("\x2A\x4D\x18")) return Compression::kZstd;
  return Compression::kNone;
}

// The encoding that a byte order mark declares, if that is not UTF-8.
std::string EncodingOf(std::string_view start) {
  switch (simdutf::BOM::check_bom(start.data(), start.size())) {
    case simdutf::UTF16_LE:
      return "UTF-16LE";
    case simdutf::UTF16_BE:
      return "UTF-16BE";
    case simdutf::UTF32_LE:
      return "UTF-32LE";
    case simdutf::UTF32_BE:
      return "UTF-32BE";
    default:
      return "";
  }
}

// Text that someone else holds, as a file.
class TextFile final : public storage::InputFile {
 public:
  TextFile(const std::string& path, std::string_view text) : path_(path), text_(text) {}

  const std::string& Path() const override { return path_; }
  storage::FileVersion Version() const override { return {.size = text_.size()}; }
  void ReadAt(uint64_t offset, std::span<char> out) const override {
    if (!out.empty()) text_.copy(out.data(), out.size(), offset);
  }
  void CheckUnchanged() const override {}

 private:
  const std::string& path_;
  std::string_view text_;
};

// Counts the CRs, and the LFs that follow no CR, after the first byte. In blocks of a fixed size
// the compiler uses vector instructions.
uint64_t CountLineEnds(std::string_view text) {
  constexpr size_t kBlock = 128;
  const auto is_end = [bytes = text.data()](size_t at) {
    return static_cast<uint8_t>(
        static_cast<int>(bytes[at] == '\r') |
        (static_cast<int>(bytes[at] == '\n') & static_cast<int>(bytes[at - 1] != '\r')));
  };
  uint64_t count = 0;
  size_t at = 1;
  for (; at + kBlock <= text.size(); at += kBlock) {
    uint8_t in_block = 0;
    for (size_t step = 0; step < kBlock; ++step) in_block += is_end(at + step);
    count += in_block;
  }
  for (; at < text.size(); ++at) count += is_end(at);
  return count;
}

}  // namespace

class Input::StoredBytes final : public Stream {
 public:
  StoredBytes(const Input& input, uint64_t offset) : input_(input), offset_(offset) {}

  size_t Read(std::span<char> out) override {
    if (input_.pipe_) {
      out = out.first(input_.pipe_->ReadAt(offset_, out));
    } else {
      const uint64_t size = input_.file_->Size();
      out = out.first(std::min<uint64_t>(out.size(), size - std::min(size, offset_)));
      input_.file_->ReadAt(offset_, out);
    }
    offset_ += out.size();
    input_.stored_bytes_read_ = offset_;
    return out.size();
  }

 private:
  const Input& input_;
  uint64_t offset_;
};

Input::Input(const Source& source, const Options& options)
    : path_(source.path),
      pipe_(source.pipe),
      sheet_(source.sheet),
      file_(pipe_ ? nullptr : storage::OpenWatched(path_)) {
  std::string start = Start(kSignatureBytes);
  if (start == "PK\x03\x04") {
    OpenWorkbook(options);
    return;
  }
  sheet_ = nullptr;
  if (!std::holds_alternative<std::monostate>(options.sheet) && !start.starts_with("\xD0\xCF")) {
    throw Error(ErrorKind::kUsage, "'{}' is not a workbook, so it has no sheets", path_);
  }
  if (!start.empty()) {
    const bool detect = options.compression == Compression::kDetect;
    compression_ = detect ? CompressionOf(start) : options.compression;
  }
  if (compression_ != Compression::kNone) start = Start(kSignatureBytes);
  encoding_ = EncodingOf(start);
  if (encoding_.empty() && !start.starts_with("\xEF\xBB\xBF")) encoding_ = options.encoding;
}

void Input::OpenWorkbook(const Options& options) {
  if (options.separator.value_or(",") != "," || options.quote.value_or('"') != '"' ||
      options.escape.value_or('"') != '"' || options.comment != 0 || !options.encoding.empty()) {
    throw Error(
        ErrorKind::kUsage,
        "'{}' is a workbook, to which delim, quote, escape, comment and encoding do not apply",
        path_);
  }
  if (!sheet_) {
    // A zip archive is read from its end.
    std::string piped;
    for (size_t size = kPieceBytes; pipe_ && (piped = Start(size)).size() == size;) size *= 4;
    const TextFile copy(path_, piped);
    const storage::InputFile* file =
        file_ ? file_.get() : static_cast<const storage::InputFile*>(&copy);
    sheet_ = std::make_shared<workbook::Sheet>(
        workbook::ReadSheet(*file, options.sheet, options.threads, options.check_cancelled));
    CheckUnchanged();
  }
  pipe_ = nullptr;
  file_ = std::make_unique<TextFile>(path_, sheet_->text);
}

const storage::InputFile* Input::PlainFile() const {
  return compression_ == Compression::kNone && encoding_.empty() ? file_.get() : nullptr;
}

std::unique_ptr<Stream> Input::OpenAt(uint64_t offset) const {
  if (compression_ == Compression::kNone && encoding_.empty()) {
    return std::make_unique<StoredBytes>(*this, offset);
  }
  std::unique_ptr<Stream> stream = std::make_unique<StoredBytes>(*this, 0);
  if (compression_ == Compression::kGzip) stream = Gunzip(std::move(stream), path_);
  if (compression_ == Compression::kZstd) stream = Unzstd(std::move(stream), path_);
  if (!encoding_.empty()) stream = ToUtf8(std::move(stream), encoding_);
  std::vector<char> skipped(offset);
  stream->Read(skipped);
  return stream;
}

std::string Input::Start(size_t size) const {
  const storage::InputFile* plain = PlainFile();
  std::string text(plain != nullptr ? std::min<uint64_t>(size, plain->Size()) : size, '\0');
  text.resize(OpenAt(0)->Read(text));
  return text;
}

std::vector<uint64_t> Input::LinesAt(std::span<const uint64_t> offsets) const {
  std::vector<uint64_t> lines;
  if (sheet_) {
    const std::vector<size_t>& starts = sheet_->row_starts;
    for (const uint64_t offset : offsets) {
      lines.push_back(
          std::max<uint64_t>(1, std::ranges::upper_bound(starts, offset) - starts.begin()));
    }
    return lines;
  }
  if (offsets.empty()) return lines;
  const auto stream = OpenAt(0);
  std::string piece(1 + std::min<uint64_t>(kPieceBytes, offsets.back()),
                    '\0');  // and a byte before
  uint64_t line = 1;
  uint64_t at = 0;
  for (const uint64_t offset : offsets) {
    while (at < offset) {
      const size_t size = stream->Read(
          std::span(piece).subspan(1, std::min<uint64_t>(offset - at, piece.size() - 1)));
      if (size == 0) break;
      line += CountLineEnds({piece.data(), size + 1});
      piece[0] = piece[size];
      at += size;
    }
    lines.push_back(line);
  }
  return lines;
}

void Input::CheckUnchanged() const {
  if (file_) file_->CheckUnchanged();
}

}  // namespace lakelet::csv
