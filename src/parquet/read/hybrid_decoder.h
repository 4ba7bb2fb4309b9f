#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace lakelet::parquet {

// Reads the hybrid of runs and packed groups in which levels and dictionary codes are stored:
// https://parquet.apache.org/docs/file-format/data-pages/encodings/
class HybridDecoder {
 public:
  static constexpr int kWidestNumber = 32;

  HybridDecoder() = default;

  // `bytes` must lie in a Buffer.
  HybridDecoder(std::string_view bytes, int width) : rest_(bytes), width_(width) {}

  // Packed numbers with no header, as plain booleans are.
  static HybridDecoder OfBits(std::string_view bytes);

  // False if the bytes end too soon.
  [[nodiscard]] bool Read(std::span<uint32_t> out);

  // Passes over the next `count` numbers if they are one run of `number`.
  bool SkipRunOf(uint32_t number, size_t count);

 private:
  bool NextRun();
  void Unpack(std::span<uint32_t> out);

  std::string_view rest_;
  int width_ = 0;

  // The current run.
  size_t left_ = 0;
  uint32_t repeated_ = 0;
  const char* packed_ = nullptr;
  size_t unpacked_ = 0;
};

}  // namespace lakelet::parquet
