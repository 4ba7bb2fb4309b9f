#pragma once

#include <cstddef>
#include <cstdint>

// What the server refuses, with a status from 400 to 499. docs/serve.md states each.
namespace lakelet::server::limits {

inline constexpr size_t kConnections = 512;

inline constexpr size_t kJsonBytes = size_t{32} << 20;
inline constexpr size_t kJsonValues = 1'000'000;
inline constexpr size_t kJsonDepth = 100;
inline constexpr size_t kRecordBytes = size_t{4} << 20;

inline constexpr size_t kStatementBytes = size_t{16} << 20;
inline constexpr size_t kRunningStatements = 64;
inline constexpr size_t kWaitingStatements = 1000;
inline constexpr size_t kWaitingStatementBytes = size_t{256} << 20;
inline constexpr size_t kSessions = 1000;
inline constexpr uint64_t kInlineResultBytes = uint64_t{25} << 20;
inline constexpr uint64_t kLinkedResultBytes = uint64_t{100} << 30;  // cut, not refused

inline constexpr uint64_t kFileBytes = uint64_t{5} << 30;
inline constexpr size_t kNotebookBytes = size_t{24} << 20;
inline constexpr size_t kDbfsBlockBytes = size_t{1} << 20;
inline constexpr size_t kDbfsHandles = 256;

inline constexpr size_t kSecretBytes = size_t{128} << 10;
inline constexpr size_t kSecretsInScope = 1000;

}  // namespace lakelet::server::limits
