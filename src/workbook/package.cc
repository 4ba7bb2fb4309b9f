#include "workbook/package.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <miniz.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <utility>

#include "base/limits.h"

namespace lakelet::workbook {
namespace {

// Keeps an exception away from a C library's frames, until the library has returned.
class Failure {
 public:
  // Returns whether `work`, and all work before it, succeeded.
  template <class Work>
  bool Try(Work work) noexcept {
    try {
      if (!exception_) work();
    } catch (...) {
      exception_ = std::current_exception();
    }
    return !exception_;
  }

  void Rethrow() {
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
  }

 private:
  std::exception_ptr exception_;
};

}  // namespace

struct Package::Archive {
  static size_t Read(void* data, mz_uint64 offset, void* out, size_t size) {
    Archive& self = *static_cast<Archive*>(data);
    if (offset > self.file.Size() || size > self.file.Size() - offset) return 0;
    const auto read = [&] { self.file.ReadAt(offset, {static_cast<char*>(out), size}); };
    return self.failure.Try(read) ? size : 0;
  }

  // Negative if there is none. .NET's zip library has written folders with backslashes.
  int Find(std::string part) {
    const int index = mz_zip_reader_locate_file(&zip, part.c_str(), nullptr, 0);
    std::ranges::replace(part, '/', '\\');
    return index >= 0 ? index : mz_zip_reader_locate_file(&zip, part.c_str(), nullptr, 0);
  }

  const char* LastError() { return mz_zip_get_error_string(mz_zip_get_last_error(&zip)); }

  const storage::InputFile& file;
  mz_zip_archive zip{};
  Failure failure;
};

Package::Package(const storage::InputFile& file, size_t threads,
                 std::function<void()> check_cancelled)
    : file_(file),
      threads_(threads),
      check_cancelled_(std::move(check_cancelled)),
      archive_(std::make_unique<Archive>(Archive{file})) {
  archive_->zip.m_pRead = Archive::Read;
  archive_->zip.m_pIO_opaque = archive_.get();
  if (mz_zip_reader_init(&archive_->zip, file.Size(), 0) == MZ_FALSE) {
    archive_->failure.Rethrow();
    throw Damaged(fmt::format("its zip archive is cut off or broken ({})", archive_->LastError()));
  }
}

Package::~Package() {
  mz_zip_reader_end(&archive_->zip);
}

bool Package::Has(const std::string& part) const {
  return archive_->Find(part) >= 0;
}

Error Package::Damaged(std::string_view how) const {
  return {ErrorKind::kInvalidData, "'{}' is not a sound workbook: {}. Fetch or save it again",
          Path(), how};
}

uint64_t Package::Room(uint64_t most) const {
  return std::min(
      most, limits::kFreelyUnpackedBytes + (file_.Size() * limits::kWorkbookCompressionRatio));
}

Error Package::TooLarge() const {
  return {ErrorKind::kLimit,
          "'{}' has a sheet of over {} GiB as text, {} GiB as XML, or {} times the file's size. "
          "Save the sheet as CSV",
          Path(),
          limits::kSheetBytes >> 30,
          limits::kWorkbookPartBytes >> 30,
          limits::kWorkbookCompressionRatio};
}

// miniz finds the bytes, and ISA-L, which is several times quicker, inflates them.
struct PartStream::State {
  // Gives fewer bytes only at the end, or at a fault.
  size_t Read(char* out, size_t size) {
    if (reader->file_stat.m_method == 0) return ReadStored(out, size);
    inflater.next_out = reinterpret_cast<uint8_t*>(out);
    inflater.avail_out = size;
    while (inflater.avail_out > 0 && inflater.block_state != ISAL_BLOCK_FINISH) {
      if (inflater.avail_in == 0) {
        inflater.next_in = stored.data();
        inflater.avail_in = ReadStored(stored.data(), stored.size());
      }
      const auto before = std::pair(inflater.avail_in, inflater.avail_out);
      if (isal_inflate(&inflater) != ISAL_DECOMP_OK) break;
      if (before == std::pair(inflater.avail_in, inflater.avail_out)) break;
    }
    return size - inflater.avail_out;
  }

  size_t ReadStored(void* out, size_t size) const {
    return mz_zip_reader_extract_iter_read(reader.get(), out, size);
  }

  std::unique_ptr<mz_zip_reader_extract_iter_state, mz_bool (*)(mz_zip_reader_extract_iter_state*)>
      reader{nullptr, mz_zip_reader_extract_iter_free};
  inflate_state inflater;
  std::array<uint8_t, size_t{64} << 10> stored;
  uint64_t bytes_left = 0;
  uint32_t checksum = 0;
};

PartStream::PartStream(const Package& package, std::string part)
    : package_(package), part_(std::move(part)), state_(std::make_unique<State>()) {
  Package::Archive& archive = *package.archive_;
  const int index = archive.Find(part_);
  if (index < 0) throw package.Damaged(fmt::format("{} is missing", part_));
  state_->reader.reset(
      mz_zip_reader_extract_iter_new(&archive.zip, index, MZ_ZIP_FLAG_COMPRESSED_DATA));
  archive.failure.Rethrow();
  if (!state_->reader) throw package.Damaged(fmt::format("{}: {}", part_, archive.LastError()));
  if (const int method = state_->reader->file_stat.m_method; method != 0 && method != MZ_DEFLATED) {
    throw package.Damaged(fmt::format("{} is compressed by another method than Deflate", part_));
  }
  isal_inflate_init(&state_->inflater);
  state_->bytes_left = state_->reader->file_stat.m_uncomp_size;
  if (state_->bytes_left > package.Room(limits::kWorkbookPartBytes)) throw package.TooLarge();
}

PartStream::~PartStream() = default;

bool PartStream::Append(size_t size, std::string& out) {
  if (package_.check_cancelled_) package_.check_cancelled_();
  // Asking for more than is left shows a part that is longer than it claims.
  const size_t wanted = std::min<uint64_t>(size, state_->bytes_left + 1);
  const size_t start = out.size();
  out.resize(start + wanted);
  const size_t read = state_->Read(&out[start], wanted);
  package_.archive_->failure.Rethrow();
  out.resize(start + read);
  state_->checksum =
      crc32_gzip_refl(state_->checksum, reinterpret_cast<uint8_t*>(&out[start]), read);
  if (read == wanted && read <= state_->bytes_left) {
    state_->bytes_left -= read;
    return true;
  }
  const bool is_whole = state_->checksum == state_->reader->file_stat.m_crc32;
  if (is_whole && read == state_->bytes_left) return false;
  throw package_.Damaged(fmt::format("{} is cut off or fails its checksum", part_));
}

std::optional<uint32_t> WholeNumber(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace lakelet::workbook
