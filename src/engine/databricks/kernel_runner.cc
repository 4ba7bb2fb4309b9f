#include "engine/databricks/kernel_runner.h"

#include <algorithm>
#include <array>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <numeric>
#include <utility>

namespace lakelet::engine {
namespace {

using duckdb::DictionaryVector;
using spark::Datum;

// A batch stays in the nearest cache, and has fewer rows if its values are large.
constexpr size_t kBatchRows = 128;
constexpr size_t kBatchBytes = size_t{64} << 10;

constexpr size_t kWordRows = 512;

constexpr size_t kDictionaryEntries = 20'000;
constexpr int32_t kDayStep = 1024;
constexpr size_t kDictionaryBytes = size_t{32} << 20;

}  // namespace

KernelRunner::KernelRunner(const KernelCall& call,
                           const duckdb::BoundFunctionExpression& expression,
                           spark::Environment environment)
    : call_(call), row_(std::move(environment)) {
  std::vector<size_t> varying;
  for (const BoundExpr& child : expression.GetChildren()) {
    if (!child->IsFoldable()) varying.push_back(types_.size());
    types_.push_back(SparkType(child->GetReturnType()));
  }
  row_.types = types_;
  row_.result = SparkType(expression.GetReturnType());
  if (varying.size() != 1 || (call.traits & spark::kVolatile) != 0) return;
  // A dictionary has values that no row wants, and a number could ask for a vast text or array.
  const spark::Type& type = types_[varying[0]];
  const bool may_be_size = type.IsNumeric() && !spark::HasShortText(row_.result);
  if (!may_be_size && !type.IsNested() && row_.result != spark::kStruct) varying_ = varying[0];
}

void KernelRunner::Run(duckdb::DataChunk& input, duckdb::Vector& result) {
  if (varying_) {
    const duckdb::Vector& column = input.data[*varying_];
    const bool is_dated = types_[*varying_] == spark::kDate && (call_.traits & spark::kWords) == 0;
    const auto coded = is_dated ? AsDictionary(column, input.size()) : std::nullopt;
    if (RunOverDictionary(input, coded ? *coded : column, result)) return;
  }
  RunBatches(ReadersOf(input, nullptr), input.size(), result, SIZE_MAX);
}

KernelRunner::Readers KernelRunner::ReadersOf(const duckdb::DataChunk& input,
                                              const duckdb::Vector* dictionary) const {
  Readers readers;
  readers.reserve(types_.size());
  for (size_t i = 0; i < types_.size(); ++i)
    readers.emplace_back(dictionary != nullptr && i == varying_ ? *dictionary : input.data[i],
                         types_[i]);
  return readers;
}

// Gives up, and returns false, once it has used `most_bytes`.
bool KernelRunner::RunBatches(const Readers& readers, size_t count, duckdb::Vector& result,
                              size_t most_bytes) {
  arguments_.resize(std::max(arguments_.size(), std::min(count, kBatchRows) * readers.size()));
  constant_rows_ = 0;
  size_t words_from = (call_.traits & spark::kWords) != 0 ? 0 : count;
  for (size_t first = 0, all_bytes = 0; first < count;) {
    if (all_bytes > most_bytes) return false;
    if (first >= words_from) {
      words_from = std::min(first + kWordRows, count);
      if (RunWords(readers, first, words_from - first, result)) first = words_from;
      continue;
    }
    const size_t rows = std::min(batch_rows_, count - first);
    Write(RunBatch(readers, first, rows), row_.result, result, first);
    first += rows;
    const size_t bytes = row_.BytesInUse() + 1;
    all_bytes += bytes;
    batch_rows_ =
        std::clamp<size_t>(rows * kBatchBytes / bytes, 1, std::min(2 * batch_rows_, kBatchRows));
    row_.Forget();
  }
  return true;
}

std::span<const Datum> KernelRunner::RunBatch(const Readers& readers, size_t first, size_t count) {
  std::array<duckdb::sel_t, kBatchRows> all;
  std::span<duckdb::sel_t> rows(all.data(), count);
  std::iota(rows.begin(), rows.end(), static_cast<duckdb::sel_t>(first));
  const bool skips_nulls = (call_.traits & spark::kSeesNulls) == 0;
  for (const VectorReader& reader : readers) {
    if (skips_nulls) reader.KeepValid(rows);
  }

  const size_t width = readers.size();
  for (size_t i = 0; i < width; ++i) {
    if (!readers[i].IsConstant()) {
      readers[i].Read(rows, skips_nulls, &arguments_[i], width, row_);
    } else if (rows.size() > constant_rows_) {
      const Datum value = readers[i].Get(0, row_);
      for (size_t row = 0; row < rows.size(); ++row) arguments_[(row * width) + i] = value;
    }
  }
  constant_rows_ = std::max(constant_rows_, rows.size());
  row_.arguments = std::span(arguments_).first(rows.size() * width);
  row_.count = rows.size();
  const std::span<const Datum> results = spark::RunKernel(call_.kernel, call_.traits, row_);
  if (rows.size() == count) return results;

  const std::span<Datum> spread = row_.NewItems(count);
  for (size_t i = 0; i < rows.size(); ++i) spread[rows[i] - first] = results[i];
  return spread;
}

// False if the rows need the general way.
bool KernelRunner::RunWords(const Readers& readers, size_t first, size_t count,
                            duckdb::Vector& result) {
  words_.resize(std::max(words_.size(), 2 * count));
  row_.Forget();
  const std::span<Datum> arguments = row_.NewItems(readers.size());
  for (size_t i = 0; i < readers.size(); ++i) {
    arguments[i] = readers[i].Get(readers[i].IsConstant() ? 0 : first, row_);
    const bool usable =
        i < 2 && types_[i] != spark::kString
            ? readers[i].ReadWords(first, std::span(words_).subspan(i * count, count),
                                   duckdb::FlatVector::ValidityMutable(result))
            : readers[i].IsConstant() && !arguments[i].IsNull();
    if (!usable) return false;
  }
  row_.arguments = arguments;
  row_.count = count;
  row_.words = std::span(words_).first(2 * count);
  const bool done = call_.kernel(row_).Bool();
  row_.words = {};
  if (done) WriteWords(std::span(words_).first(count), result, first);
  return done;
}

// A long column of dates has far more rows than days, so each day of its span becomes an entry.
std::optional<duckdb::Vector> KernelRunner::AsDictionary(const duckdb::Vector& dates,
                                                         size_t count) {
  if (dates.GetVectorType() != duckdb::VectorType::FLAT_VECTOR || count < STANDARD_VECTOR_SIZE / 2)
    return std::nullopt;
  const auto* days = duckdb::FlatVector::GetDataUnsafe<int32_t>(dates);
  const duckdb::ValidityMask& validity = duckdb::FlatVector::Validity(dates);
  int64_t first = first_day_;
  int64_t last = last_day_;
  for (size_t i = 0; i < count; ++i) {
    if (!validity.RowIsValid(i)) continue;
    // In steps, so that dates in order make few dictionaries.
    first = std::min<int64_t>(first, days[i] & -kDayStep);
    last = std::max<int64_t>(last, days[i] | (kDayStep - 1));
  }
  if (first > last || std::cmp_greater_equal(last - first + 1, kDictionaryEntries))
    return std::nullopt;
  const auto size = static_cast<size_t>(last - first + 1);
  if (first != first_day_ || last != last_day_) {
    days_ = DictionaryVector::CreateReusableDictionary(dates.GetType(), size + 1);
    auto* entries = duckdb::FlatVector::GetDataMutableUnsafe<int32_t>(days_->data);
    for (size_t i = 0; i <= size; ++i) entries[i] = static_cast<int32_t>(first + i);
    duckdb::FlatVector::SetNull(days_->data, size, true);
    first_day_ = first;
    last_day_ = last;
  }
  duckdb::SelectionVector codes(count);
  for (size_t i = 0; i < count; ++i)
    codes.set_index(i, validity.RowIsValid(i) ? days[i] - first : size);
  duckdb::Vector coded(dates.GetType(), 1);
  coded.Dictionary(days_, codes, count);
  return coded;
}

// Computes each value of a dictionary once. DuckDB does that only for functions that never
// fail, since the failure could be of a value that no row has. Here that falls back to the rows.
bool KernelRunner::RunOverDictionary(duckdb::DataChunk& input, const duckdb::Vector& column,
                                     duckdb::Vector& result) {
  if (column.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR) return false;
  const duckdb::optional_idx size = DictionaryVector::DictionarySize(column);
  const std::string& id = DictionaryVector::DictionaryId(column);
  if (!size.IsValid() || id.empty() || size.GetIndex() > kDictionaryEntries) return false;
  if (id != dictionary_id_) {
    // After a filter, few rows may ever come.
    if (size.GetIndex() * STANDARD_VECTOR_SIZE > input.size() * 2 * kDictionaryEntries)
      return false;
    for (size_t i = 0; i < types_.size(); ++i) {
      const bool constant = input.data[i].GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
      if (i != varying_ && (!constant || types_[i].IsNested())) return false;
    }
    dictionary_id_ = id;
    results_ = nullptr;
    batch_rows_ = 1;
    auto results = DictionaryVector::CreateReusableDictionary(result.GetType(), size.GetIndex());
    try {
      if (RunBatches(ReadersOf(input, &DictionaryVector::Child(column)), size.GetIndex(),
                     results->data, kDictionaryBytes)) {
        results_ = std::move(results);
      }
    } catch (const Error&) {
      row_.Forget();
    }
  }
  if (results_) result.Dictionary(results_, DictionaryVector::SelVector(column), input.size());
  return results_ != nullptr;
}

}  // namespace lakelet::engine
