#include "delta/commit_check.h"

#include "base/error.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

constexpr uint64_t kLargestHintBytes = uint64_t{16} << 20;

// Empty if there is none. No table depends on one.
std::string ReadHint(storage::Storage& storage, const std::string& path) {
  try {
    const std::optional<storage::FileVersion> file = storage.Examine(path);
    return file && file->size <= kLargestHintBytes ? storage.ReadAll(path) : "";
  } catch (const Error&) {
    return "";
  }
}

int64_t NumberIn(std::string_view json, std::string_view member) {
  if (json.find(member) == std::string_view::npos) return -1;
  return ParseInteger(JsonText(json, fmt::format("/{}", member)).value_or("")).value_or(-1);
}

}  // namespace

int64_t ActionCount(const Actions& actions) {
  return (actions.protocol ? 1 : 0) + (actions.metadata ? 1 : 0) +
         std::ssize(actions.app_versions) + std::ssize(actions.domains) +
         std::ssize(actions.removes) + std::ssize(actions.adds) + std::ssize(actions.change_files);
}

void CheckCommitIsWhole(const std::string& path, const Actions& commit) {
  const int64_t written = NumberIn(commit.commit_info, kActionCount);
  if (ActionCount(commit) >= written) return;
  throw Error(ErrorKind::kInvalidData,
              "'{}' is cut off: it has {} of its {} actions. Restore it from a copy", path,
              ActionCount(commit), written);
}

void CheckFileCount(storage::Storage& storage, const std::string& commit_path, size_t files) {
  const std::string path = commit_path.substr(0, commit_path.rfind('.')) + ".crc";
  const std::string hint = ReadHint(storage, path);
  const int64_t written = NumberIn(hint, "numFiles");
  if (std::cmp_greater_equal(files, written)) return;
  // It may have outlived a commit that was taken back by hand.
  const std::optional<std::string> id = JsonText(hint, "/txnId");
  if (!id || ReadHint(storage, commit_path).find(*id) == std::string::npos) return;
  throw Error(ErrorKind::kInvalidData,
              "The log up to '{}' gives {} data files, but '{}' counts {}, so a commit is cut off. "
              "Restore it from a copy",
              commit_path, files, path, written);
}

void CheckCheckpointIsWhole(storage::Storage& storage, const std::string& path, int64_t version,
                            const Actions& checkpoint) {
  if (!checkpoint.protocol || !checkpoint.metadata) {
    throw Error(ErrorKind::kInvalidData,
                "[DELTA_STATE_RECOVER_ERROR] The checkpoint '{}' has no {} action. Restore it from "
                "a copy",
                path, checkpoint.protocol ? "metaData" : "protocol");
  }
  const std::string hint = ReadHint(storage, path.substr(0, path.rfind('/')) + "/_last_checkpoint");
  const int64_t written =
      NumberIn(hint, "version") == version ? NumberIn(hint, "numOfAddFiles") : 0;
  if (std::ssize(checkpoint.adds) >= written) return;
  throw Error(ErrorKind::kInvalidData,
              "The checkpoint '{}' has {} data files, but _last_checkpoint counts {}. Restore it "
              "from a copy",
              path, checkpoint.adds.size(), written);
}

}  // namespace lakelet::delta
