#pragma once

#include <duckdb/parser/query_node/merge_query_node.hpp>
#include <duckdb/parser/statement/extension_statement.hpp>
#include <duckdb/parser/statement/merge_into_statement.hpp>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/dialect/ast.h"

// The statements that Lakelet adds to DuckDB's grammar, as parsed. engine/delta carries them out.
namespace lakelet::engine::command {

// As it was written: `orders`, `sales.orders`, or `delta` and a path.
using Name = std::vector<std::string>;
using Properties = std::vector<std::pair<std::string, std::string>>;

struct Check {
  std::string name;  // may be empty
  Expr condition;
};

struct Identity {
  int64_t start = 1;
  int64_t step = 1;
  bool allows_explicit = false;
};

struct Position {
  bool first = false;
  std::string after;
};

struct Column {
  Name path;                        // several parts for a field that is added to a struct
  std::optional<LogicalType> type;  // not yet bound
  bool nullable = true;
  std::optional<std::string> comment;
  Expr default_value;
  Expr generated;
  std::optional<Identity> identity;
  Position position;
};

// VERSION AS OF, or TIMESTAMP AS OF.
struct AsOf {
  bool by_time = false;
  Expr value;  // null for the newest version
};

struct CreateTable {
  Name name;
  bool replace = false;
  bool must_exist = false;
  bool if_not_exists = false;
  std::vector<Column> columns;
  std::vector<Check> checks;
  std::vector<Column> partition_by;  // one with a type declares the column too
  std::vector<Name> cluster_by;
  std::optional<std::string> location;
  std::optional<std::string> comment;
  Properties properties;
  Query query;
  Name clone_source;
  enum class Clone : uint8_t { kDeep, kShallow, kLike } clone = Clone::kDeep;
  AsOf clone_as_of;
};

struct Insert {
  Name name;
  std::vector<std::string> columns;
  bool by_name = false;
  bool overwrite = false;
  Expr replace_where;
  std::vector<std::pair<std::string, Expr>> partition;  // a value is null if the query gives it
  Query query;                                          // null for DEFAULT VALUES
};

struct Merge {
  duckdb::unique_ptr<duckdb::MergeQueryNode> node;
  bool evolve_schema = false;
  bool by_position = false;
};

// One change of an ALTER TABLE.
struct Alteration {
  enum class Kind : uint8_t {
    kAddColumn,
    kDropColumn,
    kRenameColumn,
    kSetType,
    kSetNullable,
    kSetDefault,
    kSetColumnComment,
    kMoveColumn,
    kAddConstraint,
    kDropConstraint,
    kSetProperties,
    kUnsetProperties,
    kSetComment,
    kClusterBy,
    kRename,
  };

  Kind kind = Kind::kAddColumn;
  bool optional = false;  // IF EXISTS or IF NOT EXISTS
  Column column;
  Check check;
  Properties properties;
  std::vector<Name> names;  // a new name, or the clustering columns
};

struct AlterTable {
  Name name;
  bool if_exists = false;
  std::vector<Alteration> alterations;
};

struct Restore {
  Name name;
  AsOf as_of;
};

// OPTIMIZE, or with `purge` REORG.
struct Optimize {
  Name name;
  Expr where;
  std::vector<Name> zorder_by;
  bool full = false;
  bool purge = false;
  bool dry_run = false;
};

struct Vacuum {
  Name name;
  std::optional<double> retain_hours;
  bool lite = false;
  bool dry_run = false;
};

// The session's option that lets VACUUM retain less than its table does, when false.
inline constexpr const char* kRetentionCheck =
    "spark.databricks.delta.retentionDurationCheck.enabled";

// The one that has INSERT OVERWRITE replace only the partitions that get rows, when DYNAMIC.
inline constexpr const char* kOverwriteMode = "spark.sql.sources.partitionOverwriteMode";

struct Fsck {
  Name name;
  bool dry_run = false;
};

struct Convert {
  std::string path;
  bool statistics = true;
  std::vector<Column> partition_by;
};

struct CopyInto {
  Name name;
  std::optional<std::string> source;
  std::string format;
  std::vector<std::string> files;
  std::optional<std::string> pattern;
  Properties format_options;
  Properties copy_options;
};

// A catalog or a schema.
struct CreateNamespace {
  Name name;
  bool is_catalog = false;
  bool if_not_exists = false;
  std::string comment;
};

struct DropNamespace {
  Name name;
  bool is_catalog = false;
  bool if_exists = false;
  bool cascade = false;
};

struct Use {
  Name name;
  bool is_catalog = false;
};

struct Undrop {
  Name name;
};

struct Volume {
  enum class Verb : uint8_t { kCreate, kDrop, kDescribe, kShow };

  Verb verb = Verb::kCreate;
  Name name;              // for SHOW VOLUMES, of the schema
  bool optional = false;  // IF EXISTS or IF NOT EXISTS
  std::optional<std::string> location;
  std::string comment;
};

struct ListFiles {
  std::string path;
};

struct Grants {
  enum class Verb : uint8_t { kGrant, kRevoke, kShow };

  Verb verb = Verb::kGrant;
  std::vector<std::string> privileges;
  std::string type;  // such as SCHEMA
  Name name;
  std::string principal;  // empty to show everyone's
};

using Command = std::variant<Volume, ListFiles, Grants, CreateTable, Insert, Merge, AlterTable,
                             Restore, Optimize, Vacuum, Fsck, Convert, CopyInto, CreateNamespace,
                             DropNamespace, Use, Undrop>;

// A command travels through DuckDB's parser as a statement of an extension.
duckdb::unique_ptr<duckdb::SQLStatement> ToStatement(Command command);

// Null for one of DuckDB's own statements.
const Command* FromStatement(const duckdb::SQLStatement& statement);

}  // namespace lakelet::engine::command
