#include "spark/errors.h"

#include <algorithm>
#include <array>

#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr std::string_view kStateLabel = "SQLSTATE: ";

// A state, then its classes.
constexpr auto kStates = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"0A000",
     "LAKELET_UNSUPPORTED DELTA_CLUSTERING_WITH_PARTITION_PREDICATE "
     "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED UNSUPPORTED_DATATYPE UNSUPPORTED_FEATURE "
     "UNSUPPORTED_TIME_TYPE UNSUPPORTED_TYPED_LITERAL"},
    {"0AKDC",
     "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE "
     "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE "
     "DELTA_UNSUPPORTED_DATA_TYPES DELTA_UNSUPPORTED_NON_EMPTY_CLONE "
     "DELTA_UNSUPPORTED_TYPE_CHANGE_IN_SCHEMA"},
    {"21000", "SCALAR_SUBQUERY_TOO_MANY_ROWS"},
    {"21506", "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"},
    {"21S01", "CREATE_VIEW_COLUMN_ARITY_MISMATCH INSERT_COLUMN_ARITY_MISMATCH"},
    {"22000",
     "DELTA_ROW_ID_ASSIGNMENT_WITHOUT_STATS MALFORMED_CHARACTER_CODING VECTOR_DIMENSION_MISMATCH"},
    {"22001", "DELTA_EXCEED_CHAR_VARCHAR_LIMIT"},
    {"22003",
     "ARITHMETIC_OVERFLOW BINARY_ARITHMETIC_OVERFLOW CAST_OVERFLOW CAST_OVERFLOW_IN_TABLE_INSERT "
     "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION DELTA_CDC_START_VERSION_AFTER_LATEST "
     "DELTA_INVALID_CDC_RANGE DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE "
     "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT DELTA_VERSION_NOT_FOUND INVALID_ARRAY_INDEX "
     "INVALID_ARRAY_INDEX_IN_ELEMENT_AT INVALID_BITMAP_POSITION INVALID_INDEX_OF_ZERO "
     "INVALID_NUMERIC_LITERAL_RANGE NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION "
     "NUMERIC_OUT_OF_SUPPORTED_RANGE NUMERIC_VALUE_OUT_OF_RANGE"},
    {"22004", "COMPARATOR_RETURNS_NULL"},
    {"22005", "DELTA_FAILED_TO_MERGE_FIELDS"},
    {"22006",
     "CANNOT_PARSE_INTERVAL INVALID_INTERVAL_FORMAT INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION"},
    {"22007", "CANNOT_PARSE_TIMESTAMP INVALID_DATETIME_PATTERN"},
    {"22008", "DATETIME_OVERFLOW"},
    {"22009", "ILLEGAL_DAY_OF_WEEK INVALID_TIMEZONE"},
    {"2200E", "NULL_MAP_KEY"},
    {"22012", "DIVIDE_BY_ZERO INTERVAL_DIVIDED_BY_ZERO REMAINDER_BY_ZERO"},
    {"22015", "INTERVAL_ARITHMETIC_OVERFLOW"},
    {"22018", "CAST_INVALID_INPUT CONVERSION_INVALID_INPUT"},
    {"22022", "INVALID_CONF_VALUE"},
    {"22023",
     "DATETIME_FIELD_OUT_OF_BOUNDS INVALID_FRACTION_OF_SECOND INVALID_JSON_RECORD_TYPE "
     "INVALID_PARAMETER_VALUE INVALID_REGEXP_REPLACE INVALID_VARIANT_CAST INVALID_VARIANT_GET_PATH "
     "INVALID_VECTOR_NORM_DEGREE MALFORMED_RECORD_IN_PARSING MALFORMED_VARIANT"},
    {"22029", "INVALID_UTF8_STRING"},
    {"22546", "CANNOT_DECODE_URL"},
    {"22P02", "INVALID_URL"},
    {"23001", "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"},
    {"23502", "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"},
    {"23505", "DUPLICATED_MAP_KEY"},
    {"23512", "DELTA_NEW_CHECK_CONSTRAINT_VIOLATION DELTA_NEW_NOT_NULL_VIOLATION"},
    {"2D521", "DELTA_CONCURRENT_WRITE"},
    {"42601",
     "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION DELTA_MERGE_UNRESOLVED_EXPRESSION "
     "DELTA_OPTIMIZE_FULL_NOT_SUPPORTED INVALID_EXTRACT_FIELD INVALID_FORMAT PARSE_SYNTAX_ERROR "
     "UNCLOSED_BRACKETED_COMMENT WINDOW_FUNCTION_FRAME_NOT_ORDERED "
     "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE"},
    {"42602", "DUPLICATED_CTE_NAMES INVALID_IDENTIFIER INVALID_SCHEMA_OR_RELATION_NAME"},
    {"42604", "INVALID_ESCAPE_CHAR INVALID_TYPED_LITERAL"},
    {"42605", "WRONG_NUM_ARGS"},
    {"42607", "NESTED_AGGREGATE_FUNCTION"},
    {"42613", "DELTA_CLUSTERING_WITH_ZORDER_BY DELTA_TABLE_LOCATION_MISMATCH"},
    {"42616", "DELTA_UNSET_NON_EXISTENT_PROPERTY"},
    {"42701", "DELTA_CONFLICT_SET_COLUMN"},
    {"42703",
     "DELTA_PARTITION_COLUMN_NOT_FOUND DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST UNRESOLVED_COLUMN "
     "UNRESOLVED_USING_COLUMN_FOR_JOIN"},
    {"42704",
     "AMBIGUOUS_REFERENCE DELTA_CONSTRAINT_DOES_NOT_EXIST FIELD_NOT_FOUND SCHEMA_NOT_FOUND"},
    {"42710", "DELTA_CONSTRAINT_ALREADY_EXISTS"},
    {"42711",
     "COLUMN_ALREADY_EXISTS DELTA_DUPLICATE_COLUMNS_FOUND "
     "DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS"},
    {"42723", "ROUTINE_ALREADY_EXISTS VARIABLE_ALREADY_EXISTS"},
    {"4274K", "REQUIRED_PARAMETER_NOT_FOUND UNRECOGNIZED_PARAMETER_NAME"},
    {"42802",
     "ASSIGNMENT_ARITY_MISMATCH DELTA_INSERT_COLUMN_ARITY_MISMATCH UDTF_ALIAS_NUMBER_MISMATCH"},
    {"42803", "MISSING_AGGREGATION"},
    {"42805", "GROUP_BY_POS_OUT_OF_RANGE ORDER_BY_POS_OUT_OF_RANGE"},
    {"42808",
     "DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED "
     "DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED"},
    {"42809", "DELTA_CANNOT_MODIFY_APPEND_ONLY WRONG_COMMAND_FOR_OBJECT_TYPE"},
    {"42816",
     "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION DELTA_TIMESTAMP_GREATER_THAN_COMMIT "
     "DELTA_TIMESTAMP_INVALID"},
    {"42823", "INVALID_SUBQUERY_EXPRESSION"},
    {"42825", "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE INCOMPATIBLE_COLUMN_TYPE"},
    {"42826", "NUM_COLUMNS_MISMATCH"},
    {"42883",
     "ROUTINE_NOT_FOUND UNRESOLVABLE_TABLE_VALUED_FUNCTION UNRESOLVED_ROUTINE UNRESOLVED_VARIABLE "
     "VARIABLE_NOT_FOUND"},
    {"42887", "CYCLIC_FUNCTION_REFERENCE NOT_A_SCALAR_FUNCTION NOT_A_TABLE_FUNCTION"},
    {"428C4", "UNPIVOT_VALUE_SIZE_MISMATCH"},
    {"428EK", "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS"},
    {"428FT", "DELTA_CANNOT_USE_ALL_COLUMNS_FOR_PARTITION"},
    {"428GU", "DELTA_READ_TABLE_WITHOUT_COLUMNS"},
    {"42903", "GROUP_BY_AGGREGATE INVALID_WHERE_CONDITION"},
    {"42996", "DELTA_INVALID_PARTITION_COLUMN_TYPE"},
    {"42K01", "DATATYPE_MISSING_SIZE INCOMPLETE_TYPE_DEFINITION"},
    {"42K03",
     "DELTA_FILE_NOT_FOUND DELTA_PATH_DOES_NOT_EXIST DELTA_TRUNCATED_TRANSACTION_LOG "
     "PATH_NOT_FOUND"},
    {"42K07", "INVALID_SCHEMA"},
    {"42K08", "NON_FOLDABLE_ARGUMENT"},
    {"42K09",
     "DATATYPE_MISMATCH DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE "
     "DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH"},
    {"42K0B", "INCONSISTENT_BEHAVIOR_CROSS_VERSION"},
    {"42K0D", "INVALID_LAMBDA_FUNCTION_CALL"},
    {"42K0E", "INVALID_LIMIT_LIKE_EXPRESSION MULTI_ALIAS_WITHOUT_GENERATOR UNSUPPORTED_GENERATOR"},
    {"42K0F", "INVALID_TEMP_OBJ_REFERENCE"},
    {"42KD7", "DELTA_CREATE_TABLE_SCHEME_MISMATCH"},
    {"42KD9", "UNABLE_TO_INFER_SCHEMA"},
    {"42P01", "DELTA_MISSING_DELTA_TABLE TABLE_OR_VIEW_NOT_FOUND"},
    {"42P02", "UNBOUND_SQL_PARAMETER"},
    {"42P06", "SCHEMA_ALREADY_EXISTS"},
    {"42P07", "TABLE_OR_VIEW_ALREADY_EXISTS"},
    {"42P08", "CATALOG_NOT_FOUND"},
    {"42P10", "DELTA_NON_PARTITION_COLUMN_REFERENCE DELTA_ZORDERING_ON_PARTITION_COLUMN"},
    {"42P20", "MISSING_WINDOW_SPECIFICATION UNSUPPORTED_EXPR_FOR_WINDOW"},
    {"44000", "DELTA_REPLACE_WHERE_MISMATCH"},
    {"54000", "COLLECTION_SIZE_LIMIT_EXCEEDED GROUPING_SIZE_LIMIT_EXCEEDED"},
    {"54001", "FAILED_TO_PARSE_TOO_COMPLEX"},
    {"F0000", "DELTA_UNKNOWN_CONFIGURATION"},
    {"KD000", "INCOMPATIBLE_DATA_FOR_TABLE"},
    {"KD002", "DELTA_MISSING_CHANGE_DATA"},
    {"KD004", "DELTA_INVALID_PROTOCOL_VERSION DELTA_MISSING_COMMIT_TIMESTAMP"},
    {"KD009", "DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME"},
    {"KD00C", "DELTA_VERSIONS_NOT_CONTIGUOUS"},
    {"KD00D", "DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS"},
    {"P0001", "USER_RAISED_EXCEPTION"},
    {"XXKDS", "DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH DELTA_STATE_RECOVER_ERROR"},
});

// Words of DuckDB's messages. The first row that matches counts.
constexpr auto kDuckDbErrors = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Parser Error", "PARSE_SYNTAX_ERROR"},
    {"Catalog Error: Table with name", "TABLE_OR_VIEW_NOT_FOUND"},
    {"Catalog Error: View with name", "TABLE_OR_VIEW_NOT_FOUND"},
    {"Catalog Error: Table Function with name", "UNRESOLVABLE_TABLE_VALUED_FUNCTION"},
    {"Function with name", "UNRESOLVED_ROUTINE"},
    {"Catalog Error: Schema with name", "SCHEMA_NOT_FOUND"},
    {"Binder Error: Catalog \"", "TABLE_OR_VIEW_NOT_FOUND"},
    {"No files found", "PATH_NOT_FOUND"},
    {"Ambiguous reference", "AMBIGUOUS_REFERENCE"},
    {"Referenced column", "UNRESOLVED_COLUMN"},
    {"Referenced table", "UNRESOLVED_COLUMN"},
    {"does not have a column named", "UNRESOLVED_COLUMN"},
    {"cannot be referenced before it is defined", "UNRESOLVED_COLUMN"},
    {"in EXCLUDE list not found", "UNRESOLVED_COLUMN"},
    {"side of join", "UNRESOLVED_USING_COLUMN_FOR_JOIN"},
    {"Could not find key", "FIELD_NOT_FOUND"},
    {"must appear in the GROUP BY clause", "MISSING_AGGREGATION"},
    {"aggregate function calls cannot be nested", "NESTED_AGGREGATE_FUNCTION"},
    {"WHERE clause cannot contain aggregates", "INVALID_WHERE_CONDITION"},
    {"GROUP BY clause cannot contain aggregates", "GROUP_BY_AGGREGATE"},
    {"GROUP BY term out of range", "GROUP_BY_POS_OUT_OF_RANGE"},
    {"ORDER term out of range", "ORDER_BY_POS_OUT_OF_RANGE"},
    {"same number of result columns", "NUM_COLUMNS_MISMATCH"},
    {"columns - expected 1", "INVALID_SUBQUERY_EXPRESSION"},
    {"columns available but", "ASSIGNMENT_ARITY_MISMATCH"},
    {"More than one row returned", "SCALAR_SUBQUERY_TOO_MANY_ROWS"},
    {"LIMIT/OFFSET", "INVALID_LIMIT_LIKE_EXPRESSION"},
    {"Out of Range Error: Overflow", "ARITHMETIC_OVERFLOW"},
    {"is out of range for the destination type", "ARITHMETIC_OVERFLOW"},
    {"Failed to cast decimal value", "ARITHMETIC_OVERFLOW"},
    {"Casting value", "ARITHMETIC_OVERFLOW"},
    {"Conversion Error", "CAST_INVALID_INPUT"},
    {"No function matches", "DATATYPE_MISMATCH"},
    {"Cannot compare values", "DATATYPE_MISMATCH"},
    {"already exists", "TABLE_OR_VIEW_ALREADY_EXISTS"},
    {"Not implemented Error", kUnsupported},
});

// A message of DuckDB's without its own kind of class, which would say less than Spark's.
std::string Reworded(std::string_view message) {
  for (const std::string_view kind : {"Binder Error: ", "Catalog Error: "}) {
    if (message.starts_with(kind)) message.remove_prefix(kind.size());
  }
  // Its nearest name for a table is nearly always one of PostgreSQL's.
  message = message.substr(0, message.find("\nDid you mean \"pg_"));
  // Every column of a SELECT has an alias, which DuckDB finds if there is no column of that name.
  constexpr std::string_view kStart = "Column \"";
  const size_t end = message.find("\" referenced that exists in the SELECT clause");
  if (!message.starts_with(kStart) || end == std::string_view::npos) return std::string(message);
  return fmt::format("There is no column `{}`. DESCRIBE lists the columns of a table or a query.",
                     message.substr(kStart.size(), end - kStart.size()));
}

std::string_view StateOfClass(std::string_view error_class) {
  error_class = error_class.substr(0, error_class.find('.'));
  for (const auto& [state, classes] : kStates) {
    if (HasWord(classes, error_class)) return state;
  }
  return "42000";
}

}  // namespace

Error Classified(std::string_view error_class, std::string_view message) {
  return {error_class == kUnsupported ? ErrorKind::kUnsupported : ErrorKind::kQuery,
          "[{}] {}. {}{}",
          error_class,
          message,
          kStateLabel,
          StateOfClass(error_class)};
}

void Throw(std::string_view error_class, fmt::string_view format, fmt::format_args arguments) {
  throw Classified(error_class, fmt::vformat(format, arguments));
}

void Refuse(std::string_view what) {
  Fail(kUnsupported, "The databricks dialect does not support {}", what);
}

std::string_view ErrorClassOf(std::string_view message) {
  const size_t end = message.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.", 1);
  const bool found = message.starts_with('[') && end < message.size() && message[end] == ']';
  return found ? message.substr(1, end - 1) : "";
}

std::string_view SqlStateOf(std::string_view message) {
  const std::string_view error_class = ErrorClassOf(message);
  return error_class.empty() ? "" : StateOfClass(error_class);
}

bool IsDataError(const Error& error) {
  return SqlStateOf(error.what()).starts_with("22") &&
         !HasWord("INVALID_DATETIME_PATTERN INVALID_TIMEZONE", ErrorClassOf(error.what()));
}

Error WithClass(const Error& error) {
  const std::string_view message = error.what();
  if (error.Kind() == ErrorKind::kInterrupted) return error;
  const size_t excerpt = std::min(message.find("\n\nLINE "), message.size());
  const std::string_view head = message.substr(0, excerpt);
  std::string_view error_class = ErrorClassOf(head);
  std::string label;
  if (error_class.empty()) {
    const auto* known = std::ranges::find_if(kDuckDbErrors, [&](const auto& row) {
      return head.find(row.first) != std::string_view::npos;
    });
    if (known != kDuckDbErrors.end()) {
      error_class = known->second;
    } else {
      error_class = error.Kind() == ErrorKind::kUnsupported ? kUnsupported : "LAKELET_ERROR";
    }
    label = fmt::format("[{}] ", error_class);
  } else if (head.find(kStateLabel) != std::string_view::npos) {
    return error;
  }
  return {error.Kind(),           "{}{} {}{}{}", label,
          Reworded(head),         kStateLabel,   StateOfClass(error_class),
          message.substr(excerpt)};
}

}  // namespace lakelet::spark
