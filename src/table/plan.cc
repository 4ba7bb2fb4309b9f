#include "table/plan.h"

#include "engine/describe.h"
#include "table/user_sql.h"

namespace lakelet::table {

std::string Step::Sql(std::string_view argument, bool is_condition) {
  const Expression expression = ReadExpression(arguments.Text(argument), is_condition);
  has_user_sql = true;
  shuffles = expression.has_window || expression.has_subquery;
  work = expression.has_window ? Work::kGathers : Work::kMayFail;
  if (expression.has_subquery) work = Work::kAtOnce;  // the tables in it may change
  return expression.sql;
}

Column Step::TypeOf(const std::string& sql) const {
  const std::string query = fmt::format("SELECT {} FROM {} AS {}", sql,
                                        Relation::Stub(In().columns).sql, QuoteName(table));
  return engine::Describe(session, query).columns.at(0);
}

std::string Step::Query(const Changes& changes, const std::string& condition) const {
  return fmt::format("SELECT {} FROM {} AS {}{}{}", In().List(changes),
                     shuffles ? In().Numbered() : In().sql, QuoteName(table),
                     condition.empty() ? "" : " WHERE " + condition,
                     shuffles ? fmt::format(" ORDER BY {}", kRow) : "");
}

}  // namespace lakelet::table
