#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/dialect/ast.h"
#include "parquet/write/writer.h"

namespace lakelet::engine {

using parquet::EncodedRowGroup;

// Turns DuckDB's vectors into Parquet's levels and values, one row group after another.
class RowGroupEncoder {
 public:
  RowGroupEncoder(const parquet::Layout& layout, parquet::Codec codec);

  // `rows` has a vector for each field, of a type whose StoredType is the field's.
  void Append(DataChunk& rows);
  void Append(const duckdb::ColumnDataCollection& rows);

  int64_t Count() const { return rows_; }
  bool IsFull() const;
  static bool IsFull(idx_t rows, idx_t bytes);

  EncodedRowGroup Finish();

 private:
  struct Entries;

  // Finds the codes of texts that DuckDB holds in two words, without a look at their lengths.
  class ShortTexts {
   public:
    void Encode(const duckdb::string_t* texts, std::span<const uint32_t> places,
                parquet::Dictionary& dictionary, uint32_t* codes);
    void Clear() { by_code_.clear(); }

   private:
    std::vector<uint16_t> guesses_;  // of the code, by hash
    std::vector<std::pair<uint64_t, uint64_t>> by_code_;
  };

  struct Leaf {
    parquet::ColumnEncoder encoder;
    // Our code, plus one, for each entry of the DuckDB dictionary with this id. Zero if not known.
    std::string dictionary_id;
    std::vector<uint32_t> codes;
    ShortTexts short_texts;
  };

  void Add(const parquet::Field& field, const duckdb::Vector& vector, Entries entries);
  void AddLeaf(const parquet::Field& field, const duckdb::Vector& vector, Entries entries);
  void AddVariant(const parquet::Field& field, const duckdb::Vector& vector, Entries entries);
  static bool AddByDictionary(Leaf& leaf, const duckdb::Vector& vector,
                              std::span<const uint32_t> places);

  const parquet::Layout& layout_;
  std::vector<Leaf> leaves_;
  int64_t rows_ = 0;
  size_t last_size_ = 0;
};

// Encodes whole row groups, with encoders that have their memory from the last. Callable from any
// thread.
class EncoderPool {
 public:
  EncoderPool(const parquet::Layout& layout, parquet::Codec codec)
      : layout_(layout), codec_(codec) {}

  EncodedRowGroup Encode(duckdb::unique_ptr<duckdb::ColumnDataCollection> rows);

 private:
  const parquet::Layout& layout_;
  const parquet::Codec codec_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<RowGroupEncoder>> idle_;
};

}  // namespace lakelet::engine
