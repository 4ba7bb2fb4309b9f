#include "parquet/codec.h"

#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "parquet/snappy.h"

namespace lakelet::parquet {
namespace {

// Each returns the size of its output, or zero if it failed.

size_t Snappy(std::string_view bytes, std::span<char> out) {
  size_t size = out.size();
  return snappy_compress(bytes.data(), bytes.size(), out.data(), &size) == SNAPPY_OK ? size : 0;
}

size_t Gzip(std::string_view bytes, std::span<char> out) {
  thread_local std::vector<uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = static_cast<uint32_t>(tables.size());
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_in = static_cast<uint32_t>(bytes.size());
  stream->next_out = reinterpret_cast<uint8_t*>(out.data());
  stream->avail_out = static_cast<uint32_t>(out.size());
  return isal_deflate_stateless(stream.get()) == COMP_OK ? stream->total_out : 0;
}

size_t Zstd(std::string_view bytes, std::span<char> out) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  const size_t size = ZSTD_compressCCtx(context.get(), out.data(), out.size(), bytes.data(),
                                        bytes.size(), ZSTD_CLEVEL_DEFAULT);
  return ZSTD_isError(size) != 0 ? 0 : size;
}

size_t Lz4(std::string_view bytes, std::span<char> out) {
  return LZ4_compress_default(bytes.data(), out.data(), static_cast<int>(bytes.size()),
                              static_cast<int>(out.size()));
}

}  // namespace

std::optional<Codec> CodecNamed(std::string_view name) {
  if (name == "snappy") return Codec::kSnappy;
  if (name == "uncompressed" || name == "none") return Codec::kUncompressed;
  if (name == "gzip") return Codec::kGzip;
  if (name == "zstd") return Codec::kZstd;
  if (name == "lz4_raw") return Codec::kLz4Raw;
  return std::nullopt;
}

std::string_view Compress(Codec codec, std::string_view bytes, std::string& scratch) {
  if (codec == Codec::kUncompressed) return bytes;
  // Of the four, Snappy can grow its input most.
  const size_t room = snappy_max_compressed_length(bytes.size()) + 512;
  if (scratch.size() < room) scratch.resize(room);
  const std::span<char> out(scratch.data(), room);
  const size_t size = codec == Codec::kSnappy ? Snappy(bytes, out)
                      : codec == Codec::kGzip ? Gzip(bytes, out)
                      : codec == Codec::kZstd ? Zstd(bytes, out)
                                              : Lz4(bytes, out);
  if (size == 0) throw Error(ErrorKind::kIo, "Cannot compress a page of {} bytes", bytes.size());
  return {scratch.data(), size};
}

bool CanDecompress(int32_t codec) {
  return std::ranges::any_of(
      std::array{Codec::kUncompressed, Codec::kSnappy, Codec::kZstd, Codec::kLz4Raw},
      [&](Codec known) { return static_cast<int32_t>(known) == codec; });
}

bool Decompress(Codec codec, std::string_view stored, std::span<char> out) {
  if (codec == Codec::kSnappy) return DecompressSnappy(stored, out);
  if (codec == Codec::kZstd) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), stored.data(),
                               stored.size()) == out.size();
  }
  return LZ4_decompress_safe(stored.data(), out.data(), static_cast<int>(stored.size()),
                             static_cast<int>(out.size())) == std::ssize(out);
}

}  // namespace lakelet::parquet
