#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spark/cast.h"
#include "spark/datum.h"
#include "spark/types.h"

// Once the types of a call's arguments are known, the call becomes a small tree of terms, which the
// engine runs.
namespace lakelet::spark {

// What a kernel is given: one row's arguments. Each thread has its own.
class Row : public Context {
 public:
  using Context::Context;

  const Datum& operator[](size_t index) const { return arguments[index]; }
  size_t Count() const { return arguments.size(); }
  std::string_view Text(size_t index) const { return arguments[index].Text(); }
  int64_t Long(size_t index) const { return arguments[index].Long(); }
  double Real(size_t index) const { return arguments[index].Real(); }
  std::span<const Datum> Items(size_t index) const { return arguments[index].Items(); }
  Decimal Exact(size_t index) const { return {arguments[index].Whole(), types[index].scale}; }

  std::span<const Datum> arguments;
  std::span<const Type> types;
  Type result;
  size_t count = 1;          // of the rows in a batch
  bool tries = false;        // the kernel has the trait kTry
  std::span<int64_t> words;  // see quick.h

  // For random numbers: the thread's number, and what it keeps from row to row.
  int64_t partition = 0;
  std::optional<uint64_t> state;
};

using Kernel = Datum (*)(Row&);

enum Trait : uint16_t {
  kSeesNulls = 1,  // else any NULL argument gives NULL
  kTry = 2,        // an error in the data gives NULL
  kVolatile = 4,
  kAggregate = 8,
  kWindow = 16,
  kGenerator = 32,
  kOrderedSet = 64,   // WITHIN GROUP gives it two more arguments: the key, and whether it descends
  kNoCasts = 128,     // an argument must have its simple type already
  kTypedNulls = 256,  // a bare NULL is no argument
  // The kernel is given many rows' arguments end to end, and its results are the items of a list.
  kBatch = 512,
  kWords = 1024,  // it is also Quick
};

// The results of a batch, by calling `each` with one row after another.
template <class Each>
[[gnu::flatten]] Datum ForEachRow(Row& row, const Each& each) {
  const size_t count = row.count;
  const size_t width = row.types.size();
  const Datum* next = row.arguments.data();
  auto* results = row.Allocate<Datum>(count);
  for (size_t i = 0; i < count; ++i, next += width) {
    row.arguments = {next, width};
    new (results + i) Datum(each(row));
  }
  return {std::span<const Datum>(results, count)};
}

// A kernel for batches, from one that does so little that a call for each row would be most of it.
template <Kernel kernel>
Datum EachRow(Row& row) {
  return ForEachRow(row, [](Row& one) { return kernel(one); });
}

// A kernel for batches, from a class that keeps what their rows share. It is made from the first
// row, and then called with each.
template <class Worker>
Datum EachRowBy(Row& row) {
  if (row.count == 0) return {std::span<const Datum>()};
  row.arguments = row.arguments.first(row.types.size());
  Worker worker(row);
  return ForEachRow(row, [&](Row& one) { return worker(one); });
}

// Runs any kernel over a batch, in which no argument is NULL unless the kernel sees those.
std::span<const Datum> RunKernel(Kernel kernel, unsigned traits, Row& row);

struct TermData;

class Term {
 public:
  explicit Term(TermData data);
  // Out of line, because they are used everywhere.
  Term(const Term& other);
  Term& operator=(const Term& other);
  ~Term();

  const TermData* operator->() const { return data_.get(); }

 private:
  std::shared_ptr<const TermData> data_;
};

using Terms = std::vector<Term>;

struct TermData {
  enum Form : uint8_t {
    kArgument,  // of the call, at `index`
    kConstant,
    kKernel,
    kNative,  // DuckDB's operator or function of this `name`, cast to `type`
  };

  Form form;
  Type type;
  std::optional<Datum> value;  // if it is the same in every row
  bool is_literal = false;
  size_t index = 0;
  Kernel kernel = nullptr;
  unsigned traits = 0;
  std::string_view name;
  Terms children;
};

Term Constant(const Datum& value, const Type& type);
Term Computed(Kernel kernel, const Type& type, Terms arguments, unsigned traits = 0);
Term Native(std::string_view name, const Type& type, Terms arguments);

// Throws if there is no such cast.
Term CastTerm(const Term& value, const Type& to, Context& context,
              CastMode mode = CastMode::kStrict);

// A value that DuckDB orders as Spark orders this one. They differ on NULLs within nested values.
Term Ordered(const Term& value);

// Throws if Spark has no such call.
Term Resolve(std::string_view function, Terms arguments, Context& context);

}  // namespace lakelet::spark
