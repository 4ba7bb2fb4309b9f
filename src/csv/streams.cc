#include "csv/streams.h"

#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <exception>
#include <vector>

#include "base/error.h"
#include "base/limits.h"

namespace lakelet::csv {
namespace {

// Reads its source a piece at a time, and converts each piece.
class Filter : public Stream {
 public:
  explicit Filter(std::unique_ptr<Stream> source) : source_(std::move(source)) {}

  size_t Read(std::span<char> out) final {
    // A decoder that has failed has lost its place, and would report a fault that is not there.
    if (failure_) std::rethrow_exception(failure_);
    try {
      return Fill(out);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

 protected:
  // Moves both spans past what it uses. Doing nothing asks for more input.
  virtual void Convert(std::span<char>& in, std::span<char>& out) = 0;
  // There is no more input.
  virtual void Finish(std::span<char>& in) = 0;

 private:
  static constexpr size_t kPieceBytes = size_t{64} << 10;

  size_t Fill(std::span<char> out) {
    const size_t wanted = out.size();
    while (!out.empty()) {
      const size_t before = in_.size() + out.size();
      Convert(in_, out);
      if (in_.size() + out.size() != before || Refill()) continue;
      Finish(in_);
      if (in_.size() + out.size() == before) break;
    }
    return wanted - out.size();
  }

  bool Refill() {
    const size_t kept = in_.size();
    if (kept > 0) std::memmove(buffer_.data(), in_.data(), kept);
    const size_t count = source_->Read(std::span(buffer_).subspan(kept));
    in_ = {buffer_.data(), kept + count};
    return count > 0;
  }

  std::unique_ptr<Stream> source_;
  std::vector<char> buffer_ = std::vector<char>(kPieceBytes);
  std::span<char> in_;
  std::exception_ptr failure_;
};

Error Damaged(std::string_view path, std::string_view format, std::string_view how) {
  return {ErrorKind::kInvalidData, "'{}' is not a whole {} file: {}. Fetch or write it again", path,
          format, how};
}

class Gzip final : public Filter {
 public:
  Gzip(std::unique_ptr<Stream> source, std::string path)
      : Filter(std::move(source)), path_(std::move(path)) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

 private:
  void Convert(std::span<char>& in, std::span<char>& out) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      // Another member may follow, or the zeros that pad an archive.
      in = {std::ranges::find_if(in, [](char byte) { return byte != 0; }), in.end()};
      if (in.empty()) return;
      isal_inflate_reset(&state_);
      state_.crc_flag = ISAL_GZIP;
    }
    state_.next_in = reinterpret_cast<uint8_t*>(in.data());
    state_.avail_in = static_cast<uint32_t>(in.size());
    state_.next_out = reinterpret_cast<uint8_t*>(out.data());
    state_.avail_out = static_cast<uint32_t>(out.size());
    if (isal_inflate(&state_) != ISAL_DECOMP_OK)
      throw Damaged(path_, "gzip", "its data is damaged");
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
  }

  void Finish(std::span<char>& /*in*/) override {
    if (state_.block_state != ISAL_BLOCK_FINISH) throw Damaged(path_, "gzip", "it is cut off");
  }

  std::string path_;
  inflate_state state_{};
};

class Zstd final : public Filter {
 public:
  Zstd(std::unique_ptr<Stream> source, std::string path)
      : Filter(std::move(source)), path_(std::move(path)) {}

 private:
  void Convert(std::span<char>& in, std::span<char>& out) override {
    if (in.empty() && between_frames_) return;
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &target, &source);
    if (ZSTD_isError(result) != 0) throw Damaged(path_, "zstd", ZSTD_getErrorName(result));
    between_frames_ = result == 0;
    allowed_bytes_ += source.pos * limits::kCsvCompressionRatio;
    if (target.pos > allowed_bytes_) {
      throw Error(ErrorKind::kLimit,
                  "'{}' unpacks to more than {} times its size. To read it all the same, pipe it "
                  "through `zstd -dc`",
                  path_, limits::kCsvCompressionRatio);
    }
    allowed_bytes_ -= target.pos;
    in = in.subspan(source.pos);
    out = out.subspan(target.pos);
  }

  void Finish(std::span<char>& /*in*/) override {
    if (!between_frames_) throw Damaged(path_, "zstd", "it is cut off");
  }

  std::string path_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = false;
  uint64_t allowed_bytes_ = limits::kFreelyUnpackedBytes;
};

class Iconv final : public Filter {
 public:
  Iconv(std::unique_ptr<Stream> source, const std::string& encoding)
      : Filter(std::move(source)), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) {
      throw Error(ErrorKind::kUsage, "There is no encoding named '{}'. `iconv -l` lists the names",
                  encoding);
    }
  }
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() override { iconv_close(converter_); }

 private:
  // Goes through a buffer, because iconv writes only whole characters and `out` must be filled.
  void Convert(std::span<char>& in, std::span<char>& out) override {
    if (ready_.empty() && !in.empty()) {
      char* source = in.data();
      char* target = converted_.data();
      size_t source_left = in.size();
      size_t target_left = converted_.size() - 1;
      if (iconv(converter_, &source, &source_left, &target, &target_left) == SIZE_MAX &&
          errno == EILSEQ) {
        *target++ = '\xFF';
        --source_left;
      }
      in = in.last(source_left);
      ready_ = {converted_.data(), target};
    }
    const size_t count = ready_.copy(out.data(), out.size());
    ready_.remove_prefix(count);
    out = out.subspan(count);
  }

  void Finish(std::span<char>& in) override {
    if (!in.empty()) ready_ = "\xFF";
    in = {};
  }

  iconv_t converter_;
  std::vector<char> converted_ = std::vector<char>(size_t{64} << 10);
  std::string_view ready_;
};

}  // namespace

std::unique_ptr<Stream> Gunzip(std::unique_ptr<Stream> source, const std::string& path) {
  return std::make_unique<Gzip>(std::move(source), path);
}

std::unique_ptr<Stream> Unzstd(std::unique_ptr<Stream> source, const std::string& path) {
  return std::make_unique<Zstd>(std::move(source), path);
}

std::unique_ptr<Stream> ToUtf8(std::unique_ptr<Stream> source, const std::string& encoding) {
  return std::make_unique<Iconv>(std::move(source), encoding);
}

}  // namespace lakelet::csv
