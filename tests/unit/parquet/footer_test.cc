#include "parquet/footer.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/throws.h"

namespace lakelet::parquet {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::HasSubstr;

// Just enough of Thrift's compact protocol to write footers that no writer would.
struct Thrift {
  int wire;
  std::string bytes;
};

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

Thrift Int(int64_t value) {
  return {6, Varint((value << 1) ^ (value >> 63))};
}
Thrift Text(const std::string& text) {
  return {8, Varint(text.size()) + text};
}

Thrift Struct(const std::vector<std::pair<int, Thrift>>& fields) {
  std::string bytes;
  for (const auto& [id, value] : fields) {
    bytes += static_cast<char>(value.wire) + Int(id).bytes + value.bytes;
  }
  return {12, bytes + '\0'};
}

Thrift List(const std::vector<Thrift>& structs) {
  std::string bytes = "\xFC" + Varint(structs.size());
  for (const Thrift& item : structs) bytes += item.bytes;
  return {9, bytes};
}

Thrift Group(int children) {
  return Struct({{4, Text("g")}, {5, Int(children)}});
}

// An optional INT32, which the converted type 13 makes unsigned.
Thrift Leaf(int converted = 17) {
  return Struct({{1, Int(1)}, {3, Int(1)}, {4, Text("x")}, {6, Int(converted)}});
}

Thrift Plain(uint32_t value) {
  return Text(std::string(reinterpret_cast<char*>(&value), 4));
}

Thrift RowGroupOf(int64_t rows, const Thrift& statistics = Struct({}), int64_t offset = 4) {
  const Thrift metadata = Struct({{5, Int(rows)}, {9, Int(offset)}, {12, statistics}});
  return Struct({{1, List({Struct({{3, metadata}})})}, {3, Int(rows)}});
}

Thrift FooterOf(const std::vector<Thrift>& schema, const std::vector<Thrift>& row_groups = {}) {
  return Struct({{2, List(schema)}, {3, Int(0)}, {4, List(row_groups)}});
}

// A file of zeros before its footer, which counts the bytes that are read from it.
class CountingFile final : public storage::InputFile {
 public:
  explicit CountingFile(const Thrift& footer, uint64_t data = 100)
      : data_(data), end_(footer.bytes + Plain(footer.bytes.size()).bytes.substr(1) + "PAR1") {}

  const std::string& Path() const override { return path_; }
  storage::FileVersion Version() const override { return {.size = data_ + end_.size()}; }
  void CheckUnchanged() const override {}
  void ReadAt(uint64_t offset, std::span<char> out) const override {
    bytes_read += out.size();
    for (char& byte : out) {
      byte = offset < data_ ? '\0' : end_.at(offset - data_);
      ++offset;
    }
  }

  mutable uint64_t bytes_read = 0;

 private:
  std::string path_ = "f.parquet";
  uint64_t data_;
  std::string end_;
};

Footer Read(const Thrift& footer) {
  return FooterReader().Read(CountingFile(footer));
}

ColumnChunk ChunkOf(const Thrift& leaf, const Thrift& statistics) {
  const Footer footer = Read(FooterOf({Group(1), leaf}, {RowGroupOf(5, statistics)}));
  return footer.Chunks(footer.row_groups[0]).at(0);
}

TEST(Footer, ReadsLittleMoreThanTheFooterOfAGigabyte) {
  for (const size_t groups : {1, 500, 20'000}) {
    const Thrift footer = FooterOf({Group(1), Leaf()}, std::vector(groups, RowGroupOf(3)));
    const CountingFile file(footer, uint64_t{1} << 30);
    EXPECT_EQ(FooterReader().Read(file).rows, 3 * groups);
    EXPECT_LE(file.bytes_read, footer.bytes.size() + 64'000);
  }
}

TEST(Footer, AddsUpRowGroupsAndNotesAWrongTotal) {
  const Footer footer = Read(FooterOf({Group(1), Leaf()}, {RowGroupOf(2), RowGroupOf(4)}));
  EXPECT_EQ(footer.rows, 6);
  EXPECT_THAT(footer.Notes(), ElementsAre(HasSubstr("says 0 rows, but its row groups hold 6")));
}

TEST(Footer, SharesASchemaOnlyBetweenFilesThatHaveIt) {
  FooterReader reader;
  const Footer first = reader.Read(CountingFile(FooterOf({Group(1), Leaf()})));
  const Footer same = reader.Read(CountingFile(FooterOf({Group(1), Leaf()}, {RowGroupOf(1)})));
  const Footer other = reader.Read(CountingFile(FooterOf({Group(1), Leaf(13)})));
  EXPECT_EQ(first.schema, same.schema);
  EXPECT_EQ(ArrowTypeName(first.schema->fields[0]), "int32");
  EXPECT_EQ(ArrowTypeName(other.schema->fields[0]), "uint32");
}

TEST(Footer, RefusesCountsAndLengthsThatItCannotHold) {
  const Thrift long_list{9, "\xFC" + Varint(uint64_t{1} << 40)};
  const Thrift long_text{8, Varint(uint64_t{1} << 40)};
  EXPECT_THAT([&] { Read(Struct({{4, long_list}})); }, FailsWith("a list is longer"));
  EXPECT_THAT([&] { Read(Struct({{6, long_text}})); }, FailsWith("a text is longer"));
  EXPECT_THAT([&] { Read(FooterOf({Group(2'000'000'000), Leaf()})); }, FailsWith("ends too soon"));
  EXPECT_THAT([&] { Read(FooterOf({Group(1), Leaf()}, {RowGroupOf(-1)})); },
              FailsWith("impossible number of rows"));
  EXPECT_THAT([&] { Read(FooterOf({Group(2), Leaf(), Leaf()}, {RowGroupOf(1)})); },
              FailsWith("have different columns"));
}

TEST(Footer, RefusesEndlessNesting) {
  EXPECT_THAT([] { Read(FooterOf(std::vector(100'000, Group(1)))); }, FailsWith("200 levels deep"));
  EXPECT_THAT([] { Read({12, "\x9C" + std::string(100'000, '\x1C')}); }, FailsWith("is malformed"));
}

TEST(Footer, SeesThatDataIsMissingBeforeIt) {
  EXPECT_THAT([] { Read(FooterOf({Group(1), Leaf()}, {RowGroupOf(1, Struct({}), 5000)})); },
              FailsWith("'f.parquet' is truncated"));
}

TEST(Footer, TrustsOldBoundsOnlyForSignedNumbers) {
  const Thrift legacy = Struct({{1, Plain(7)}, {2, Plain(4'000'000'000)}});
  const ColumnChunk chunk = ChunkOf(Leaf(), legacy);
  EXPECT_EQ(FormatValue(chunk.min->value, {}), "-294967296");
  EXPECT_TRUE(chunk.max->is_exact);
  EXPECT_FALSE(ChunkOf(Leaf(13), legacy).max);
}

TEST(Footer, DropsStatisticsThatCannotBeTrue) {
  const ColumnChunk chunk = ChunkOf(Leaf(), Struct({{3, Int(6)}, {5, Plain(1)}, {6, Plain(2)}}));
  EXPECT_FALSE(chunk.nulls);
  EXPECT_FALSE(chunk.min);
  EXPECT_FALSE(chunk.max);
}

TEST(Footer, NotesAnArrowSchemaThatItCannotUse) {
  const Thrift entry = Struct({{1, Text("ARROW:schema")}, {2, Text("/////w==")}});
  const Footer footer =
      Read(Struct({{2, List({Group(1), Leaf()})}, {4, List({})}, {5, List({entry})}}));
  EXPECT_EQ(ArrowTypeName(footer.schema->fields[0]), "int32");
  EXPECT_THAT(footer.Notes(), ElementsAre(HasSubstr("ARROW:schema was ignored")));
}

}  // namespace
}  // namespace lakelet::parquet
