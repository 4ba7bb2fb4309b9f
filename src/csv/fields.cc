#include "csv/fields.h"

namespace lakelet::csv {

Fields FieldViews::Over(const Fields& fields, size_t count) {
  if (marks_.size() < 2 * count) marks_.resize(2 * count);
  Fields view = fields;
  view.marks = marks_.data();
  view.stride = 2;
  view.count = count;
  return view;
}

Fields FieldViews::Bare(const Fields& fields, char quote) {
  if (!fields.may_have_quotes) return fields;
  const Fields view = Over(fields, fields.count);
  uint32_t* out = marks_.data();
  const uint32_t* mark = fields.marks;
  for (size_t row = 0; row < view.count; ++row, mark += fields.stride) {
    const uint32_t quoted = static_cast<uint32_t>(view.text[mark[0] + 1] == quote) &
                            static_cast<uint32_t>(view.text[mark[1] - 1] == quote) &
                            static_cast<uint32_t>(mark[1] - mark[0] > 2);
    out[2 * row] = mark[0] + quoted;
    out[(2 * row) + 1] = mark[1] - quoted;
  }
  return view;
}

Fields FieldViews::Select(const Fields& fields, const RowList& rows) {
  const Fields view = Over(fields, rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    marks_[2 * i] = fields.marks[rows[i] * fields.stride];
    marks_[(2 * i) + 1] = fields.marks[(rows[i] * fields.stride) + 1];
  }
  return view;
}

}  // namespace lakelet::csv
