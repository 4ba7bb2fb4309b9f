#include "csv/input.h"

#include <simdutf.h>

#include <algorithm>
#include <vector>

#include "base/error.h"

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
      file_(pipe_ ? nullptr : storage::LocalStorage().Open(path_)) {
  std::string start = Start(kSignatureBytes);
  if (!start.empty()) {
    const bool detect = options.compression == Compression::kDetect;
    compression_ = detect ? CompressionOf(start) : options.compression;
  }
  if (compression_ != Compression::kNone) start = Start(kSignatureBytes);
  encoding_ = EncodingOf(start);
  if (encoding_.empty() && !start.starts_with("\xEF\xBB\xBF")) encoding_ = options.encoding;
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

uint64_t Input::LineAt(uint64_t offset) const {
  const auto stream = OpenAt(0);
  std::string piece(kPieceBytes, '\0');
  uint64_t line = 1;
  bool after_cr = false;
  for (; offset > 0 && !piece.empty(); offset -= piece.size()) {
    piece.resize(stream->Read(std::span(piece).first(std::min<uint64_t>(offset, piece.size()))));
    if (!after_cr && piece.find('\r') == std::string::npos) {
      line += std::ranges::count(piece, '\n');
      continue;
    }
    for (const char byte : piece) {
      line += byte == '\r' || (byte == '\n' && !after_cr) ? 1 : 0;
      after_cr = byte == '\r';
    }
  }
  return line;
}

void Input::CheckUnchanged() const {
  if (file_) file_->CheckUnchanged();
}

}  // namespace lakelet::csv
