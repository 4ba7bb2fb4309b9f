#pragma once

#include <optional>
#include <string>
#include <string_view>

// The log names files by URIs, relative to the table's root or absolute.
namespace lakelet::delta {

std::string EncodeUri(std::string_view path);
std::string DecodeUri(std::string_view uri);

// The one spelling of a table's root: absolute, with links resolved and no final slash. Takes a
// path or a file: URI, and refuses other schemes.
std::string CanonicalRoot(std::string_view location);

// The file that a URI of the log names. Every spelling of one file gives the same text. A URI of
// another scheme than file: keeps its scheme.
std::string ResolveUri(std::string_view root, std::string_view uri);

// The URI by which any table can name a file.
std::string AbsoluteUri(std::string_view path);

// The folder name "column=value", escaped as Hive does.
std::string PartitionFolder(std::string_view column, const std::optional<std::string>& value);
inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

}  // namespace lakelet::delta
