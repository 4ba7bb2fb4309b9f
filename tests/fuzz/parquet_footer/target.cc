// An input is a Parquet file whose footer is read and described in full.

#include <simdutf.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "parquet/arrow_hints.h"
#include "parquet/footer.h"

namespace lakelet::parquet {
namespace {

class MemoryFile final : public storage::InputFile {
 public:
  explicit MemoryFile(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& Path() const override { return path_; }
  storage::FileVersion Version() const override { return {.size = bytes_.size()}; }
  void CheckUnchanged() const override {}
  void ReadAt(uint64_t offset, std::span<char> out) const override {
    if (bytes_.copy(out.data(), out.size(), offset) != out.size()) std::abort();
  }

 private:
  std::string path_ = "input";
  std::string bytes_;
};

void CheckIsText(std::string_view text) {
  if (!simdutf::validate_utf8(text.data(), text.size())) std::abort();
}

void Describe(const Schema& schema) {
  for (const Field& field : schema.fields)
    CheckIsText(ArrowTypeName(field) + StoredTypeName(field));
}

void Describe(const Footer& footer) {
  Describe(*footer.schema);
  for (const std::string& note : footer.Notes()) CheckIsText(note);
  for (const RowGroup& group : footer.row_groups) {
    const std::vector<ColumnChunk> chunks = footer.Chunks(group);
    for (size_t index = 0; index < footer.schema->columns.size(); ++index) {
      const ColumnChunk& chunk = chunks.at(index);
      const Type& type = footer.schema->columns[index].type;
      if (chunk.min) CheckIsText(FormatValue(chunk.min->value, type));
      if (chunk.max) CheckIsText(FormatValue(chunk.max->value, type));
      CheckIsText(CodecName(chunk.codec));
      std::ranges::for_each(EncodingNames(chunk.encodings), CheckIsText);
    }
  }
}

// Base64 would hide Arrow's schema from the mutations, so what comes before the footer is also
// tried as one. The seeds put it there.
void DescribeWithHints(Schema schema, std::string_view message) {
  std::string base64(simdutf::base64_length_from_binary(message.size()), '\0');
  simdutf::binary_to_base64(message.data(), message.size(), base64.data());
  ApplyArrowHints(base64, schema);
  Describe(schema);
}

// Corrects the footer's length, which a mutation that adds or removes bytes leaves behind.
std::string WithLengthFromMark(std::string input) {
  constexpr std::string_view kMark = "FOOTER";
  const size_t mark = input.find(kMark);
  if (mark == std::string::npos) return input;
  const size_t length = input.size() - mark - kMark.size();
  for (const size_t shift : {0, 8, 16, 24}) input += static_cast<char>(length >> shift);
  return input + "PAR1";
}

void Run(const std::string& input) {
  try {
    const Footer footer = FooterReader().Read(MemoryFile(WithLengthFromMark(input)));
    DescribeWithHints(*footer.schema, input);
    Describe(footer);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("'input'") == std::string_view::npos) std::abort();
  }
}

}  // namespace
}  // namespace lakelet::parquet

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::parquet::Run(std::string(data, data + size));
  return 0;
}
