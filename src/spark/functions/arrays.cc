// Arrays, and the functions that take a lambda.

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "spark/functions/function.h"
#include "spark/intervals.h"

namespace lakelet::spark {
namespace {

class ValueSet {
 public:
  explicit ValueSet(std::span<const Datum> values = {}) {
    for (const Datum& value : values) Add(value);
  }

  // Whether it was new.
  bool Add(const Datum& value) { return keys_.insert(Key(value)).second; }
  bool Has(const Datum& value) const { return keys_.contains(Key(value)); }

 private:
  static std::string Key(const Datum& value) {
    std::string key;
    AppendSortKey(value, key);
    return key;
  }

  std::unordered_set<std::string> keys_;
};

Datums Copy(const Datum& array) {
  return {array.Items().begin(), array.Items().end()};
}

Datum Kept(Row& row, const Datums& items, const std::function<bool(const Datum&)>& keep) {
  Datums kept;
  for (const Datum& item : items) {
    if (keep(item)) kept.push_back(item);
  }
  return row.List(kept);
}

// In bytes of text and in elements.
Int128 SizeOf(const Datum& value) {
  if (value.Kind() == Datum::Form::kText) return value.Text().size();
  Int128 size = 1;
  if (value.Kind() != Datum::Form::kItems) return size;
  for (const Datum& item : value.Items()) size += SizeOf(item);
  return size;
}

bool HasNull(const Datum& array) {
  return std::ranges::any_of(array.Items(), &Datum::IsNull);
}

// From 1, or 0 if it is not there.
int64_t Position(const Row& row) {
  const auto items = row.Items(0);
  const auto found =
      std::ranges::find_if(items, [&](const Datum& item) { return Compare(item, row[1]) == 0; });
  return found == items.end() ? 0 : found - items.begin() + 1;
}

bool WasSmallInteger(const Call& call, size_t index) {
  return call.Was(index, kInt) || call.Was(index, kShort) || call.Was(index, kByte);
}

// An array and a new element for it, which comes last.
Term WithElement(Call& call) {
  const std::optional<Type> type =
      TightestType(call.TypeOf(0).Child(0), call.arguments.back()->type);
  if (!type || call.Was(0, kVoid) || (call.Count() == 3 && !WasSmallInteger(call, 1)))
    call.Mismatch();
  call.Convert(0, Type::Array(*type));
  call.Convert(call.Count() - 1, *type);
  return call.Run(call.TypeOf(0));
}

Term OfOrderedElements(Call& call) {
  Ordered(call[0]);
  return call.Run(call.result);
}

// An array, and an element or another array.
Term OfTightestElements(Call& call) {
  const bool two_arrays = call.TypeOf(1) == call.TypeOf(0);
  const Type& second = call.given[1]->type;
  if (call.Was(0, kVoid) || (two_arrays && second == kVoid)) call.Mismatch();
  const auto type =
      TightestType(call.given[0]->type.Child(0), two_arrays ? second.Child(0) : second);
  if (!type) call.Mismatch();
  call.arguments = call.given;
  call.Convert(0, Type::Array(*type));
  call.Convert(1, two_arrays ? call.TypeOf(0) : *type);
  Ordered(call[0]);
  return call.Run(call.result == kArray ? call.TypeOf(0) : call.result);
}

Term OfTypedArray(Call& call) {
  if (call.Was(0, kVoid)) call.Mismatch();
  return call.Run(call.result);
}

template <bool wanted>
Datum InOther(Row& row) {
  const ValueSet other(row.Items(1));
  ValueSet seen;
  return Kept(row, Copy(row[0]),
              [&](const Datum& item) { return other.Has(item) == wanted && seen.Add(item); });
}

Datum Distinct(Row& row) {
  Datums items;
  for (const Datum& array : row.arguments)
    items.insert(items.end(), array.Items().begin(), array.Items().end());
  ValueSet seen;
  return Kept(row, items, [&](const Datum& item) { return seen.Add(item); });
}

Datum Overlap(Row& row) {
  const ValueSet other(row.Items(1));
  if (std::ranges::any_of(row.Items(0),
                          [&](const Datum& item) { return !item.IsNull() && other.Has(item); }))
    return true;
  const bool unknown =
      !row.Items(0).empty() && !row.Items(1).empty() && (HasNull(row[0]) || HasNull(row[1]));
  return unknown ? Datum() : false;
}

template <int sign>
Datum Extreme(Row& row) {
  Datum best;
  for (const Datum& item : row.Items(0)) {
    if (!item.IsNull() && (best.IsNull() || sign * Compare(item, best) > 0)) best = item;
  }
  return best;
}

[[noreturn]] void FailIndexZero() {
  Fail("INVALID_INDEX_OF_ZERO", "Elements are counted from 1, or back from -1");
}

Datum Inserted(Row& row, int64_t position, const Datum& value) {
  if (position == 0) FailIndexZero();
  CheckSize(std::abs(position), kMaxElements);
  Datums items = Copy(row[0]);
  const auto missing =
      static_cast<size_t>(std::max<int64_t>(std::abs(position) - 1 - std::ssize(items), 0));
  items.insert(position > 0 ? items.end() : items.begin(), missing, Datum());
  items.insert(position > 0 ? items.begin() + (position - 1) : items.end() + (position + 1), value);
  return row.List(items);
}

Datum Slice(Row& row) {
  if (row.Long(1) == 0 || row.Long(2) < 0) {
    Fail("INVALID_PARAMETER_VALUE",
         "A slice starts at 1 or back from -1, and its length is not negative");
  }
  const int64_t size = std::ssize(row.Items(0));
  const int64_t start = row.Long(1) > 0 ? row.Long(1) - 1 : size + row.Long(1);
  if (start < 0 || start >= size) return row.List({});
  return row.Items(0).subspan(start, std::min(row.Long(2), size - start));
}

Datum ArrayJoin(Row& row) {
  std::string text;
  std::string_view separator;
  for (const Datum& item : row.Items(0)) {
    if (item.IsNull() && row.Count() == 2) continue;
    text.append(separator).append(item.IsNull() ? row.Text(2) : item.Text());
    separator = row.Text(1);
    CheckSize(text.size());
  }
  return row.Keep(text);
}

Datum Flatten(Row& row) {
  if (HasNull(row[0])) return {};
  size_t count = 0;
  for (const Datum& array : row.Items(0)) count += array.Items().size();
  CheckSize(count, kMaxElements);
  Datums items;
  for (const Datum& array : row.Items(0))
    items.insert(items.end(), array.Items().begin(), array.Items().end());
  return row.List(items);
}

// The arrays are followed by as many names.
Datum Zip(Row& row) {
  const auto arrays = row.arguments.first(row.Count() / 2);
  Datums rows;
  for (size_t i = 0;; ++i) {
    if (std::ranges::none_of(arrays, [&](const Datum& array) { return i < array.Items().size(); }))
      break;
    Datums fields;
    for (const Datum& array : arrays)
      fields.push_back(i < array.Items().size() ? array[i] : Datum());
    rows.push_back(row.List(fields));
  }
  return row.List(rows);
}

Term ZipType(Call& call) {
  std::vector<Field> fields;
  for (size_t i = 0, count = call.Count() / 2; i < count; ++i) {
    if (call.TypeOf(i) != kArray) call.Mismatch();
    fields.push_back({std::string(call.Fixed(count + i).Text()), call.TypeOf(i).Child(0)});
  }
  return call.Run(Type::Array(Type::Struct(std::move(fields))));
}

Datum Sequence(Row& row) {
  const Type& type = row.types[0];
  const int64_t start = row.Long(0);
  const int64_t stop = row.Long(1);
  const int64_t usual = start <= stop ? 1 : -1;
  const Span span = row.Count() > 2 && !type.IsIntegral() ? Span::Of(row[2], row.types[2].id)
                                                          : Span{.days = usual};
  const Int128 step = !type.IsIntegral()
                          ? (Int128{(span.months * 28) + span.days} * kDayMicros) + span.micros
                      : row.Count() > 2 ? row.Long(2)
                                        : usual;
  if (start != stop && step * usual <= 0) {
    Fail("INVALID_PARAMETER_VALUE", "The step of a sequence must lead from its start to its stop");
  }
  if (type == kDate && span.micros != 0)
    Refuse("a sequence of dates with a step that is not whole days");
  const Int128 steps =
      start == stop ? 0 : (Int128{stop} - start) * (type == kDate ? kDayMicros : 1) / step;
  CheckSize(steps, kMaxElements);
  Datums items;
  for (int64_t i = 0; i <= steps + !type.IsIntegral() && (i == 0 || start != stop); ++i) {
    const Span distance = type.IsIntegral() ? Span() : span.Times(i);
    const int64_t value =
        type.IsIntegral() ? static_cast<int64_t>(start + (i * step))
        : type == kDate
            ? AddMonths(start, distance.months) + distance.days
            : AddSpan(start, distance, type == kTimestamp ? row.SessionZone() : Zone::Utc());
    if (usual > 0 ? value > stop : value < stop) break;
    items.emplace_back(value);
  }
  return row.List(items);
}

Term SequenceType(Call& call) {
  const std::optional<Type> ends = CommonType(call.TypeOf(0), call.TypeOf(1));
  if (ends && ends->IsDatetime() &&
      (call.Count() == 2 || call.TypeOf(2).IsInterval() || call.TypeOf(2) == kCalendar)) {
    call.Convert(0, *ends);
    call.Convert(1, *ends);
  } else if (!call.Unify().IsIntegral()) {
    call.Mismatch();
  }
  return call.Run(Type::Array(call.TypeOf(0)));
}

// The second argument has the comparison of each element with each.
Datum SortedBy(Row& row) {
  std::vector<size_t> order(row.Items(0).size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) {
    if (row[1][a][b].IsNull())
      Fail("COMPARATOR_RETURNS_NULL", "The comparison of two elements is NULL");
    return row[1][a][b].Long() < 0;
  });
  Datums items;
  for (const size_t index : order) items.push_back(row[0][index]);
  return row.List(items);
}

Datum ElementAt(Row& row, int64_t index, std::string_view error_class) {
  if (index >= 0 && index < std::ssize(row.Items(0))) return row[0][index];
  if (error_class.empty()) return {};
  Fail(error_class,
       "The index {} is outside an array of {} elements. Use get or try_element_at to get NULL",
       row.Long(1), row.Items(0).size());
}

int64_t CountedIndex(const Row& row) {
  if (row.Long(1) == 0) FailIndexZero();
  return row.Long(1) > 0 ? row.Long(1) - 1 : std::ssize(row.Items(0)) + row.Long(1);
}

Datum Size(Row& row) {
  return row.Items(0).size();
}

constexpr std::array kFunctions = {
    Scalar("array", "any...", [](Row& row) -> Datum { return row.arguments; })
        .With(kSeesNulls)
        .Planned([](Call& call) { return call.Run(Type::Array(call.Unify())); }),
    Composed("$array", "array", [](Call& call) { return call[0]; }).With(kTypedNulls),
    Scalar("size cardinality array_size", "array -> int", Size),
    Scalar("size cardinality", "map -> int", Size),
    Scalar("[]", "array, integral -> element",
           [](Row& row) { return ElementAt(row, row.Long(1), "INVALID_ARRAY_INDEX"); })
        .Shown("$1[$2]"),
    Scalar("get", "array, int -> element", [](Row& row) { return ElementAt(row, row.Long(1), ""); })
        .Planned(OfTypedArray),
    Scalar("element_at", "array, int -> element",
           [](Row& row) {
             return ElementAt(row, CountedIndex(row), "INVALID_ARRAY_INDEX_IN_ELEMENT_AT");
           })
        .With(kTypedNulls),
    Scalar("$try_element_at", "array, int -> element",
           [](Row& row) { return ElementAt(row, CountedIndex(row), ""); })
        .With(kTypedNulls)
        .Planned([](Call& call) {
          if (!WasSmallInteger(call, 1)) call.Mismatch();
          return call.Run(call.result);
        }),
    Macro("try_element_at", "any, any", "$try_element_at($1, $2)"),
    Scalar("array_contains", "array<T>, T -> boolean",
           [](Row& row) {
             return Position(row) == 0 && HasNull(row[0]) ? Datum() : Position(row) > 0;
           })
        .With(kTypedNulls)
        .Planned(OfOrderedElements),
    Scalar("array_position", "array<T>, T -> bigint",
           [](Row& row) -> Datum { return Position(row); })
        .Planned(OfTightestElements),
    Scalar("array_remove", "array<T>, T -> array<T>",
           [](Row& row) {
             return Kept(row, Copy(row[0]),
                         [&](const Datum& item) { return Compare(item, row[1]) != 0; });
           })
        .Planned(OfTightestElements),
    Scalar("array_compact", "array -> $1",
           [](Row& row) {
             return Kept(row, Copy(row[0]), [](const Datum& item) { return !item.IsNull(); });
           }),
    Scalar("array_distinct", "array -> $1", Distinct),
    Scalar("array_union", "array<T>, array<T> -> array<T>", Distinct).Planned(OfTightestElements),
    Scalar("array_intersect", "array<T>, array<T> -> array<T>", InOther<true>)
        .Planned(OfTightestElements),
    Scalar("array_except", "array<T>, array<T> -> array<T>", InOther<false>)
        .Planned(OfTightestElements),
    Scalar("arrays_overlap", "array<T>, array<T> -> boolean", Overlap).Planned(OfTightestElements),
    Scalar("array_max", "array -> element", Extreme<1>),
    Scalar("array_min", "array -> element", Extreme<-1>),
    Scalar("array_append", "array, any -> $1",
           [](Row& row) { return row[0].IsNull() ? Datum() : Inserted(row, -1, row[1]); })
        .Planned(WithElement)
        .With(kSeesNulls),
    Scalar("array_prepend", "array, any -> $1",
           [](Row& row) { return row[0].IsNull() ? Datum() : Inserted(row, 1, row[1]); })
        .Planned(WithElement)
        .With(kSeesNulls),
    Scalar("array_insert", "array, int, any -> $1",
           [](Row& row) {
             return row[0].IsNull() || row[1].IsNull() ? Datum()
                                                       : Inserted(row, row.Long(1), row[2]);
           })
        .Planned(WithElement)
        .With(kSeesNulls),
    Scalar("array_repeat", "T, int -> array<T>",
           [](Row& row) {
             CheckSize(row.Long(1), kMaxElements);
             CheckSize(row.Long(1) * SizeOf(row[0]));
             return row[1].IsNull() ? Datum()
                                    : row.List(Datums(std::max<int64_t>(row.Long(1), 0), row[0]));
           })
        .With(kSeesNulls | kNoCasts),
    Scalar("slice", "array, int, int -> $1", Slice),
    Scalar("array_join", "array<string>, string, string? -> string", ArrayJoin).With(kNoCasts),
    Scalar("flatten", "array -> element", Flatten).Planned([](Call& call) {
      if (call.result != kArray) call.Mismatch();
      return call.Run(call.result);
    }),
    Scalar("reverse", "array -> $1",
           [](Row& row) { return row.List(Datums(row.Items(0).rbegin(), row.Items(0).rend())); })
        .Planned([](Call& call) {
          return call.TypeOf(0).Child(0) == kVoid && call[0]->value && call[0]->value->IsNull()
                     ? Constant({}, kString)
                     : call.Run(call.result);
        }),
    Scalar("arrays_zip $zip", "any...", Zip).Planned(ZipType),
    Scalar("sequence", "any, any, any?", Sequence).Planned(SequenceType),
    Scalar("sort_array", "array, boolean=true -> $1",
           [](Row& row) {
             Datums items = Copy(row[0]);
             Sort(items, !row[1].Bool());
             return row.List(items);
           })
        .Planned(OfOrderedElements),
    Scalar("array_sort", "array -> $1",
           [](Row& row) {
             Datums items = Copy(row[0]);
             Sort(items);
             std::ranges::rotate(items, std::ranges::find_if_not(items, &Datum::IsNull));
             return row.List(items);
           })
        .With(kTypedNulls)
        .Planned(OfOrderedElements),
    Macro("array_sort", "array, lambda2 -> $1",
          "$sorted_by($1, transform($1, a -> transform($1, b -> $same($2(a, b), 0))))"),
    Scalar("$sorted_by", "array, array -> $1", SortedBy),
    Macro("transform", "array, lambda1", "duckdb.list_transform($array($1), x -> $2(x))"),
    Macro("transform", "array, lambda2",
          "duckdb.list_transform($array($1), (x, i) -> $2(x, int(i - 1)))"),
    Macro("filter", "array, lambda1 -> $1",
          "duckdb.list_filter($array($1), x -> $condition($2(x)))"),
    Macro("filter", "array, lambda2 -> $1",
          "duckdb.list_filter($array($1), (x, i) -> $condition($2(x, int(i - 1))))"),
    Macro("exists", "array, lambda1 -> boolean",
          "array_contains(transform($1, x -> $condition($2(x))), true)"),
    Macro("forall", "array, lambda1 -> boolean",
          "NOT array_contains(transform($1, x -> $condition($2(x))), false)"),
    Macro("zip_with", "array, array, lambda2",
          "transform(arrays_zip($array($1), $array($2)), x -> $3(x.`0`, x.`1`))"),
    Macro("aggregate reduce", "array, any, lambda2",
          "duckdb.list_reduce($array($1), (a, x) -> $same($3(a, x), a), $2)")
        .Shown("$name($*, lambdafunction(namedlambdavariable(), namedlambdavariable()))"),
    Macro("aggregate reduce", "array, any, lambda2, lambda1",
          "transform(if($1 IS NULL, NULL, array(reduce($1, $2, $3))), $4)[0]"),
};

}  // namespace

Family ArrayFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
