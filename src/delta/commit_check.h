#pragma once

#include <cstdint>
#include <string>

#include "delta/actions.h"
#include "storage/storage.h"

// A commit that is cut off at the end of a line is still well formed, and so is a checkpoint that
// lacks rows. These checks hold each against a count that its writer left.
namespace lakelet::delta {

// The member of `commitInfo`, which Lakelet writes first, that counts the lines after it.
inline constexpr std::string_view kActionCount = "lakeletActionCount";

int64_t ActionCount(const Actions& actions);

// Each throws if the actions are too few. A commit of Spark's is held against the checksum file
// beside it, once it is known how many files the table then has.
void CheckCommitIsWhole(const std::string& path, const Actions& commit);
void CheckFileCount(storage::Storage& storage, const std::string& commit_path, size_t files);
void CheckCheckpointIsWhole(storage::Storage& storage, const std::string& path, int64_t version,
                            const Actions& checkpoint);

}  // namespace lakelet::delta
