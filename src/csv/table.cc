#include "csv/table.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "csv/doubts.h"
#include "csv/sample.h"

namespace lakelet::csv {
namespace {

constexpr size_t kSampledFiles = 8;

std::string AboutColumn(const Column& column, std::string_view predicate) {
  std::string name = column.name;
  std::ranges::replace_if(name, IsLineBreak, ' ');
  return fmt::format("the column \"{}\" {}", name, predicate);
}

}  // namespace

Table::Table(std::vector<Source> sources, Options options)
    : sources_(std::move(sources)), options_(std::move(options)) {
  std::optional<Input> first_input;
  size_t first = 0;
  for (; first < sources_.size() && first_layout_.names.empty(); ++first) {
    first_layout_ = DetectLayout(first_input.emplace(sources_[first], options_), options_);
  }
  if (first_layout_.names.empty()) {
    AddColumns(
        {.names = options_.names.empty() ? std::vector<std::string>{"column0"} : options_.names});
    settled_ = true;
    return;
  }
  first_path_ = sources_[--first].path;
  sources_[first].sheet = first_input->Sheet();
  first_is_sheet_ = first_input->Sheet() != nullptr;
  AddColumns(first_layout_);

  // The sampled files are spread evenly from the first to the last. A union needs every header.
  const size_t files = sources_.size() - first;
  const size_t count = options_.union_by_name ? files : std::min(files, kSampledFiles);
  const size_t sample_every = (count + kSampledFiles - 1) / kSampledFiles;
  const auto source_of = [&](size_t index) -> Source& {
    return sources_[first + (index == 0 ? 0 : index * (files - 1) / (count - 1))];
  };
  std::vector<Layout> layouts(count);
  std::vector<Sample> samples(count);
  ParallelFor(count, options_.threads, [&](size_t index, size_t /*worker*/) {
    std::optional<Input> other;
    const Input& input = index == 0 ? *first_input : other.emplace(source_of(index), options_);
    layouts[index] = index == 0 ? first_layout_ : LayoutOf(input);
    const bool has_news = options_.union_by_name && index > 0 && index <= kSampledFiles &&
                          layouts[index].names != first_layout_.names;
    if (index % sample_every != 0 && !has_news) return;
    samples[index] = TakeSample(input, layouts[index], options_);
    source_of(index).sheet = input.Sheet();
  });

  if (options_.union_by_name) std::ranges::for_each(layouts, [&](auto& each) { AddColumns(each); });
  settled_ = count == files && std::ranges::all_of(samples, &Sample::is_whole_file);
  uint64_t rows = 0;
  uint64_t bytes = 1;
  for (size_t index = 0; index < count; ++index) {
    const Sample& sample = samples[index];
    if (sample.columns.empty()) continue;
    const auto places = Place(layouts[index], source_of(index).path);
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (const auto place = places[column])
        columns_[column].evidence.Merge(sample.columns[*place]);
    }
    rows += sample.rows;
    bytes += sample.bytes;
  }
  rows_per_byte_ = static_cast<double>(rows) / static_cast<double>(bytes);
  first_ending_lines_ = samples[0].ending_lines;
  NoteWriters(layouts);
  CountVotes();
}

void Table::NoteWriters(const std::vector<Layout>& layouts) {
  const Spelling& spelling = options_.spelling;
  const std::string& separator = first_layout_.dialect.separator;
  const auto differs = [&](const Layout& other) {
    return !other.names.empty() && other.dialect.separator != separator;
  };
  // A sheet's numbers are written by us and its text by the user, and it has no separator.
  const bool is_workbook =
      std::ranges::any_of(sources_, [](const Source& each) { return each.sheet != nullptr; });
  const bool has_our_points =
      is_workbook && (sources_.size() > 1 || sources_[0].sheet->has_fractions);
  fixed_conventions_ = {
      .given_point = spelling.decimal_point,
      .given_order = spelling.date_order,
      .thousands_are_given = spelling.thousands.has_value(),
      .comma_separated = is_workbook ? has_our_points : separator == ",",
      .semicolon_separated = separator == ";",
      .has_several_writers = has_our_points || std::ranges::any_of(layouts, differs),
      .points_are_sure = has_our_points};
}

void Table::CountVotes() {
  conventions_ = fixed_conventions_;
  for (const Column& column : columns_) column.evidence.Vote(conventions_);
}

void Table::IgnoreType(size_t column) {
  std::exchange(columns_[column].evidence, Evidence::ForText()).Vote(fixed_conventions_);
}

ColumnType Table::SpellingOf(size_t column) const {
  const Evidence& evidence = columns_[column].evidence;
  Conventions own{.given_point = conventions_.given_point};
  evidence.Vote(own);
  auto [type, doubt] = evidence.Judge(conventions_);
  if (type.id == TypeId::kText) type.order = conventions_.Order().value_or(type.order);
  std::optional<char> point = own.DecimalPoint();
  // Among commas, other columns' decimal commas are too weak a sign to make thousands of 1.234.
  if (!point && doubt != Doubt::kPointOrThousands && !conventions_.has_several_writers &&
      !(conventions_.comma_separated && conventions_.has_decimal_commas)) {
    point = conventions_.DecimalPoint();
  }
  type.point = point.value_or(type.point);
  type.marks |= point ? kAllMarks : kClearMarks | kSpaceGroups;
  return type;
}

std::optional<std::string> Table::DoubtAbout(size_t column) const {
  const Column& each = columns_[column];
  const auto doubt = DescribeDoubt(each.evidence, conventions_, each.look);
  if (!doubt) return std::nullopt;
  return AboutColumn(each, *doubt);
}

std::optional<std::string> Table::ExplainType(size_t column) const {
  if (auto doubt = DoubtAbout(column)) return doubt;
  const Column& each = columns_[column];
  const auto spelling = DescribeSpelling(each.evidence, conventions_, each.look);
  if (!spelling) return std::nullopt;
  return AboutColumn(each, *spelling);
}

std::vector<std::string> Table::FirstNotices() const {
  if (first_path_.empty()) return {fmt::format("'{}' is empty", sources_[0].path)};
  std::vector<std::string> notices;
  for (const std::string& notice : first_layout_.notices) {
    notices.push_back(fmt::format("'{}': {}", first_path_, notice));
  }
  return notices;
}

bool Table::HasOpenConventions() const {
  const auto count = [&](Doubt doubt) {
    return std::ranges::count(columns_, doubt, [&](const Column& column) {
      return column.evidence.Judge(conventions_).doubt;
    });
  };
  return !settled_ && (count(Doubt::kDayOrMonth) > 1 || count(Doubt::kPointOrThousands) > 1);
}

void Table::AddColumns(const Layout& layout) {
  for (size_t place = 0; place < layout.names.size(); ++place) {
    const std::string& name = layout.names[place];
    if (!column_by_name_.emplace(FoldCase(name), columns_.size()).second) continue;
    columns_.push_back({.name = name});
    if (place < layout.looks.size()) columns_.back().look = layout.looks[place];
  }
}

uint64_t Table::EstimatedRows() const {
  constexpr uint64_t kSupposedPipeBytes = uint64_t{16} << 20;
  uint64_t bytes = 0;
  for (const Source& source : sources_)
    bytes += source.pipe ? kSupposedPipeBytes : source.version.size;
  return 1 + static_cast<uint64_t>(static_cast<double>(bytes) * rows_per_byte_);
}

void Table::Settle(const std::vector<Evidence>& evidence) {
  for (size_t column = 0; column < columns_.size(); ++column) {
    columns_[column].evidence = evidence[column];
  }
  CountVotes();
  settled_ = true;
}

Layout Table::LayoutOf(const Input& input) const {
  const Layout& first = first_layout_;
  // A file that starts as the first does is laid out as it is. A last CR could be half a CRLF.
  if (input.Path() == first_path_ && input.Start(first.preamble.size()) == first.preamble)
    return first;
  if (!input.Sheet() && !first_is_sheet_ && first.HasHeader() && first.preamble.ends_with('\n') &&
      input.Start(first.preamble.size()) == first.preamble) {
    return first;
  }
  Options options = options_;
  options.header = first.HasHeader() ? options.header : false;
  if (!first.HasHeader() && !first.names.empty()) {
    options.separator = first.dialect.separator;
    options.least_columns = first.names.size();
    options.skip_lines = options.skip_lines.value_or(0);
  }
  Layout layout = DetectLayout(input, options);
  if (first.HasHeader() && !layout.HasHeader() && !layout.names.empty()) {
    // Its first line may be names that look like values; if not, `Place` will say what is missing.
    options.header = true;
    layout = DetectLayout(input, options);
  }
  return layout;
}

std::vector<std::optional<size_t>> Table::Place(const Layout& layout,
                                                const std::string& path) const {
  std::vector<std::optional<size_t>> places(columns_.size());
  if (layout.names.empty()) return places;
  const auto mismatch = [&](std::string_view verb, std::string_view name,
                            std::string_view other_verb) {
    return Error(ErrorKind::kInvalidData,
                 "'{}' {} the column \"{}\", which '{}' {}. Pass union_by_name=true to read every "
                 "column of every file",
                 path, verb, name, first_path_, other_verb);
  };
  for (size_t place = 0; place < layout.names.size(); ++place) {
    const auto found = column_by_name_.find(FoldCase(layout.names[place]));
    if (found == column_by_name_.end()) throw mismatch("has", layout.names[place], "lacks");
    places[found->second] = place;
  }
  for (size_t column = 0; column < columns_.size() && !options_.union_by_name; ++column) {
    if (!places[column]) throw mismatch("lacks", columns_[column].name, "has");
  }
  return places;
}

}  // namespace lakelet::csv
