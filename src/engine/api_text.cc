#include "engine/api_text.h"

#include <fmt/compile.h>

#include <cmath>
#include <duckdb/common/types/blob.hpp>

#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/vector_text.h"
#include "render/number.h"
#include "spark/numbers.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalTypeId;
using duckdb::Vector;
using render::TextColumn;

// The service gives an instant to the millisecond.
void AddTimestamp(int64_t microseconds, bool is_instant, TextColumn& out) {
  constexpr int64_t kDay = int64_t{86'400} * 1'000'000;
  constexpr size_t kLongest = 40;
  const duckdb::timestamp_t timestamp(microseconds);
  if (!timestamp.IsFinite()) return out.Add(microseconds < 0 ? "-infinity" : "infinity");
  const int64_t time = ((microseconds % kDay) + kDay) % kDay;
  int32_t year = 0;
  int32_t month = 0;
  int32_t day = 0;
  duckdb::Date::Convert(duckdb::date_t((microseconds / kDay) - (microseconds % kDay < 0 ? 1 : 0)),
                        year, month, day);
  char* end = fmt::format_to(
      out.Begin(kLongest), FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}"), year, month,
      day, time / 3'600'000'000, time / 60'000'000 % 60, time / 1'000'000 % 60, time % 1'000'000);
  if (is_instant || time % 1000 == 0) end -= 3;
  if (is_instant) *end++ = 'Z';
  out.End(end);
}

// As Java writes it, which for numbers of everyday size is as we do, and we are much quicker.
void AddDouble(double number, TextColumn& out) {
  if (const double size = std::abs(number); size >= 1e-3 && size < 1e7) {
    out.End(render::WriteDouble(number, out.Begin(render::kLongestNumber)));
  } else {
    out.Add(spark::DoubleText(number));
  }
}

void AddLeaves(duckdb::ClientContext& context, const Vector& vector, size_t count,
               TextColumn& out) {
  const LogicalTypeId type = vector.GetType().id();
  if (type == LogicalTypeId::TIMESTAMP || type == LogicalTypeId::TIMESTAMP_TZ) {
    ForEachValue<int64_t>(vector, count, "", out, [&](int64_t microseconds) {
      AddTimestamp(microseconds, type == LogicalTypeId::TIMESTAMP_TZ, out);
    });
  } else if (type == LogicalTypeId::DOUBLE) {
    ForEachValue<double>(vector, count, "", out, [&](double number) { AddDouble(number, out); });
  } else if (type == LogicalTypeId::BLOB) {
    ForEachValue<duckdb::string_t>(vector, count, "", out, [&](const duckdb::string_t& bytes) {
      out.Add(duckdb::Blob::ToBase64(bytes));
    });
  } else {
    AddPlainText(context, vector, count, out);
  }
}

}  // namespace

void AddApiText(const Result& result, const render::Batch& batch, size_t column, TextColumn& out) {
  Translated([&] {
    duckdb::ClientContext& context = ContextOf(result.Internals());
    const Vector& vector = ChunkOf(batch).data[column];
    if (vector.GetType().IsNested()) {
      AddJsonOfTexts(context, vector, batch.Rows(), AddLeaves, out);
    } else {
      AddLeaves(context, vector, batch.Rows(), out);
    }
  });
}

}  // namespace lakelet::engine
