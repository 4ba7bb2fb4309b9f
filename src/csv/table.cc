#include "csv/table.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "csv/sample.h"

namespace lakelet::csv {
namespace {

constexpr size_t kSampledFiles = 8;

}  // namespace

Table::Table(std::vector<Source> sources, Options options, size_t threads)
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
  AddColumns(first_layout_);

  // The sampled files are spread evenly from the first to the last. A union needs every header.
  const size_t files = sources_.size() - first;
  const size_t count = options_.union_by_name ? files : std::min(files, kSampledFiles);
  const size_t sample_every = (count + kSampledFiles - 1) / kSampledFiles;
  const auto source_of = [&](size_t index) -> const Source& {
    return sources_[first + (index == 0 ? 0 : index * (files - 1) / (count - 1))];
  };
  std::vector<Layout> layouts(count);
  std::vector<Sample> samples(count);
  ParallelFor(count, threads, [&](size_t index, size_t /*worker*/) {
    std::optional<Input> other;
    const Input& input = index == 0 ? *first_input : other.emplace(source_of(index), options_);
    layouts[index] = index == 0 ? first_layout_ : LayoutOf(input);
    const bool has_news = options_.union_by_name && index > 0 && index <= kSampledFiles &&
                          layouts[index].names != first_layout_.names;
    if (index % sample_every == 0 || has_news)
      samples[index] = TakeSample(input, layouts[index], options_);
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
}

void Table::AddColumns(const Layout& layout) {
  for (const std::string& name : layout.names) {
    if (column_by_name_.emplace(FoldCase(name), columns_.size()).second) columns_.push_back({name});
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
  settled_ = true;
}

Layout Table::LayoutOf(const Input& input) const {
  const Layout& first = first_layout_;
  // A file that starts as the first does is laid out as it is. A last CR could be half a CRLF.
  if (first.has_header && first.preamble.ends_with('\n') &&
      input.Start(first.preamble.size()) == first.preamble) {
    return first;
  }
  Options options = options_;
  options.header = first.has_header ? options.header : false;
  if (!first.has_header && !first.names.empty()) {
    options.separator = first.dialect.separator;
    options.skip_lines = options.skip_lines.value_or(0);
  }
  Layout layout = DetectLayout(input, options);
  layout.header_is_doubtful |= first.header_is_doubtful && input.Path() == first_path_;
  if (first.has_header && !layout.has_header && !layout.names.empty()) {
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
