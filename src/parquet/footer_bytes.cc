#include "parquet/footer_bytes.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "base/error.h"
#include "base/large_vector.h"
#include "base/limits.h"
#include "parquet/checksums.h"
#include "parquet/thrift.h"

namespace lakelet::parquet {
namespace {

constexpr std::string_view kMagic = "PAR1";
constexpr std::string_view kEncryptedMagic = "PARE";
constexpr size_t kTrailerBytes = 8;  // the footer's length, then the magic number
constexpr size_t kFirstRead = 16 << 10;

// Clearing a large footer's memory, or faulting it in by small pages, costs more than reading it.
std::shared_ptr<char> Allocate(size_t size) {
  return {static_cast<char*>(AllocateLarge(size)), [size](char* bytes) { FreeLarge(bytes, size); }};
}

[[noreturn]] void ThrowWithoutFooter(const storage::InputFile& file) {
  std::string start(std::min<uint64_t>(file.Size(), kMagic.size()), '\0');
  file.ReadAt(0, start);
  if (start.empty()) {
    throw Error(ErrorKind::kInvalidData, "'{}' is empty (0 bytes). Its writer may not have begun",
                file.Path());
  }
  if (kMagic.starts_with(start) || start == kEncryptedMagic) {
    throw Error(ErrorKind::kInvalidData,
                "'{}' is truncated: it starts as Parquet, but has no footer at the end. Wait for "
                "its writer to finish, or copy it again",
                file.Path());
  }
  throw Error(ErrorKind::kInvalidData,
              "'{}' is not a Parquet file: it neither starts nor ends with PAR1", file.Path());
}

}  // namespace

FooterBytes ReadFooterBytes(const storage::InputFile& file) {
  const uint64_t size = file.Size();
  if (size < kMagic.size() + kTrailerBytes) ThrowWithoutFooter(file);
  const size_t tail_size = std::min<uint64_t>(size, kFirstRead);
  const std::shared_ptr<char> tail = Allocate(tail_size);
  file.ReadAt(size - tail_size, {tail.get(), tail_size});

  const std::string_view bytes(tail.get(), tail_size);
  if (bytes.ends_with(kEncryptedMagic)) {
    throw Error(ErrorKind::kUnsupported,
                "'{}' is encrypted, footer and all, so it cannot be read without its key",
                file.Path());
  }
  if (!bytes.ends_with(kMagic)) ThrowWithoutFooter(file);
  const size_t held = tail_size - kTrailerBytes;
  uint32_t length = 0;
  std::memcpy(&length, tail.get() + held, sizeof(length));
  if (length > size - kTrailerBytes - kMagic.size()) {
    ThrowDamaged(file.Path(), fmt::format("it claims {} bytes of a file of {}", length, size));
  }
  if (length > limits::kParquetFooterBytes) {
    throw Error(ErrorKind::kLimit,
                "'{}' has a footer of more than {} MiB. Write it with fewer row groups",
                file.Path(), limits::kParquetFooterBytes >> 20U);
  }
  const size_t before = std::min<uint64_t>(kSealEndBytes, size - kTrailerBytes - length);
  const size_t wanted = before + length;
  FooterBytes footer{.owner = tail, .encoded = bytes.substr(held - std::min(held, wanted), wanted)};
  if (wanted > held) {
    const std::shared_ptr<char> whole = Allocate(wanted);
    file.ReadAt(size - kTrailerBytes - wanted, {whole.get(), wanted - held});
    std::memcpy(whole.get() + (wanted - held), tail.get(), held);
    footer = {.owner = whole, .encoded = {whole.get(), wanted}};
  }
  const std::string_view seal = footer.encoded.substr(0, before);
  footer.encoded.remove_prefix(before);
  footer.is_sealed = CheckSeal(seal, footer.encoded, file.Path());
  return footer;
}

}  // namespace lakelet::parquet
