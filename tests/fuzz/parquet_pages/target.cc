// An input is a Parquet file whose flat columns are decoded. It is also tried as Snappy.

#include <algorithm>
#include <array>
#include <vector>

#include "../memory_storage.h"
#include "base/error.h"
#include "parquet/read/chunk_decoder.h"
#include "parquet/snappy.h"

namespace lakelet::parquet {
namespace {

constexpr size_t kBatchRows = 64;
constexpr size_t kMostBatches = 100;

void Take(const ChunkDecoder& decoder, PlainValues& values, size_t count) {
  std::array<std::string_view, kBatchRows> texts;
  if (decoder.Width() == 0) {
    decoder.TakeByteArrays(values, std::span(texts).first(count));
  } else {
    decoder.TakeFixed(values, count);
  }
}

void Decode(ChunkDecoder& decoder, bool is_boolean, size_t rows) {
  std::array<uint32_t, kBatchRows> numbers;
  for (size_t batch = 0; batch < kMostBatches && rows > 0; ++batch) {
    const size_t size = std::min({rows, decoder.RowsInPage(), kBatchRows - batch % 7});
    rows -= size;
    if (batch % 3 == 2) {
      decoder.Skip(size);
      continue;
    }
    const auto values = std::span(numbers).first(decoder.BeginBatch({numbers.data(), size}));
    if (decoder.IsCoded()) {
      decoder.ReadCodes(values);
      PlainValues dictionary = decoder.Dictionary();
      Take(decoder, dictionary, std::min(decoder.DictionarySize(), kBatchRows));
    } else if (is_boolean) {
      decoder.ReadBooleans(values);
    } else {
      Take(decoder, decoder.Plain(), values.size());
    }
  }
}

void DecodeFile(const std::string& input) {
  fuzz::MemoryStorage storage;
  storage.files["input"] = input;
  const std::unique_ptr<storage::InputFile> file = storage.Open("input");
  const Footer footer = FooterReader().Read(*file);
  const std::vector<size_t> widths = StoredWidths(footer);
  for (const RowGroup& group : footer.row_groups) {
    const std::vector<ColumnChunk> chunks = footer.Chunks(group);
    for (const Field& field : footer.schema->fields) {
      if (field.IsNested() ||
          !ChunkDecoder::CanDecode(footer, group, field.column, chunks.at(field.column))) {
        continue;
      }
      ChunkDecoder decoder(footer, field.column, widths[field.column]);
      file->ReadAt(FirstPageOf(chunks[field.column]), decoder.Begin(chunks[field.column]));
      Decode(decoder, footer.schema->columns[field.column].physical == Physical::kBoolean,
             group.rows);
    }
  }
}

// In memory of exactly the right sizes, which a page's buffers are not.
void DecodeSnappy(std::string_view elements) {
  std::vector<char> stored = {'\x80', '\x02'};
  stored.insert(stored.end(), elements.begin(), elements.end());
  stored.shrink_to_fit();
  std::vector<char> out(256);
  DecompressSnappy({stored.data(), stored.size()}, out);
}

}  // namespace
}  // namespace lakelet::parquet

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(data, data + size);
  lakelet::parquet::DecodeSnappy(input);
  try {
    lakelet::parquet::DecodeFile(input);
  } catch (const lakelet::Error&) {
    return 0;
  }
  return 0;
}
