#include "delta/log.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/uuid.h"
#include "delta/commit_check.h"
#include "delta/paths.h"
#include "delta/ranges.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

std::vector<std::string_view> SplitAtDots(std::string_view name) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(name, '.')) parts.emplace_back(part.begin(), part.end());
  return parts;
}

std::optional<int64_t> PaddedNumber(std::string_view text, size_t digits) {
  const std::optional<int64_t> number = text.size() == digits ? ParseInteger(text) : std::nullopt;
  return !text.starts_with('-') && number <= kMostInLog ? number : std::nullopt;
}

}  // namespace

std::optional<int64_t> LogListing::Latest() const {
  std::optional<int64_t> latest;
  if (!commits.empty()) latest = *commits.rbegin();
  if (!checkpoints.empty()) latest = std::max(latest.value_or(0), checkpoints.front().version);
  return latest;
}

int64_t LogListing::Earliest() const {
  int64_t earliest = Latest().value_or(0);
  int64_t before_run = earliest;  // the version before the newest unbroken run of commits
  while (commits.contains(before_run)) --before_run;
  if (before_run < 0) return 0;
  for (const Checkpoint& checkpoint : checkpoints) {
    if (checkpoint.version >= before_run) earliest = checkpoint.version;
  }
  return earliest;
}

std::string Log::CommitPath(int64_t version) const {
  return fmt::format("{}/_delta_log/{:020}.json", root_, version);
}

// A local folder is listed whole in any case, so the hint in `_last_checkpoint` is not read.
LogListing Log::List() const {
  LogListing listing;
  std::map<std::pair<int64_t, int64_t>, std::map<int64_t, std::string>> parts;  // by version, count
  for (const storage::FolderEntry& entry : storage_.List(Folder())) {
    const std::vector<std::string_view> words = SplitAtDots(entry.name);
    const std::optional<int64_t> version = PaddedNumber(words.front(), 20);
    if (!version || words.size() < 2 || entry.kind == storage::EntryKind::kFolder) continue;
    const bool json = words.back() == "json";
    if (!json && words.back() != "parquet") continue;
    if (words.size() == 2 && json) {
      listing.commits.insert(*version);
    } else if (words.size() == 4 && json && words[2] == "compacted") {
      if (const auto last = PaddedNumber(words[1], 20); last > version) {
        listing.compactions[*version] = std::max(listing.compactions[*version], *last);
      }
    } else if (words[1] != "checkpoint") {
      continue;
    } else if ((words.size() == 3 && !json) || (words.size() == 4 && words[2].size() == 36)) {
      listing.checkpoints.push_back({*version, {entry.name}});
    } else if (words.size() == 5 && !json) {
      const int64_t part = PaddedNumber(words[2], 10).value_or(0);
      const int64_t count = PaddedNumber(words[3], 10).value_or(0);
      if (part >= 1 && part <= count) parts[{*version, count}][part] = entry.name;
    }
  }
  for (const auto& [set, names] : parts) {
    if (std::ssize(names) != set.second) continue;
    const auto all = std::views::values(names);
    listing.checkpoints.push_back({set.first, {all.begin(), all.end()}});
  }
  std::ranges::sort(listing.checkpoints, std::greater<>(), &LogListing::Checkpoint::version);
  return listing;
}

void Log::ReadFile(const std::string& path, Actions& actions) const {
  if (!path.ends_with(".json")) {
    codec_.Read(path, actions);
    return;
  }
  std::string lines = storage_.ReadAll(path);
  if (lines.empty()) {
    throw Error(ErrorKind::kInvalidData,
                "'{}' is empty, as after a crash of its writer. Restore it from a copy", path);
  }
  ParseActions(std::move(lines), path, actions);
}

Actions Log::ReadCommit(int64_t version) const {
  Actions actions;
  const std::string path = CommitPath(version);
  ReadFile(path, actions);
  CheckCommitIsWhole(path, actions);
  return actions;
}

Actions Log::ReadCompaction(int64_t first, int64_t last) const {
  Actions actions;
  ReadFile(fmt::format("{}/{:020}.{:020}.compacted.json", Folder(), first, last), actions);
  return actions;
}

Actions Log::ReadCheckpoint(const LogListing::Checkpoint& checkpoint) const {
  Actions actions;
  for (const std::string& name : checkpoint.names) ReadFile(Folder() + "/" + name, actions);
  for (const std::string& sidecar : std::exchange(actions.sidecars, {})) {
    codec_.Read(ResolveUri(Folder() + "/_sidecars", sidecar), actions);
  }
  CheckCheckpointIsWhole(storage_, Folder() + "/" + checkpoint.names[0], checkpoint.version,
                         actions);
  return actions;
}

std::vector<std::string> Log::SidecarsOf(const LogListing::Checkpoint& checkpoint) const {
  Actions actions;
  for (const std::string& name : checkpoint.names) ReadFile(Folder() + "/" + name, actions);
  for (std::string& path : actions.sidecars) path = ResolveUri(Folder() + "/_sidecars", path);
  return actions.sidecars;
}

void Log::WriteCheckpoint(int64_t version, const Actions& actions) const {
  const std::string temporary = fmt::format("{}/.{}.tmp", Folder(), UuidText(RandomUuid()));
  try {
    codec_.Write(temporary, actions);
    storage_.Sync({&temporary, 1});
    const uint64_t bytes = storage_.Open(temporary)->Size();
    storage_.Rename(temporary, fmt::format("{}/{:020}.checkpoint.parquet", Folder(), version));

    const size_t count = (actions.checkpoint_version ? 3 : 2) + actions.app_versions.size() +
                         actions.domains.size() + actions.removes.size() + actions.adds.size();
    JsonObject hint;
    hint.Number("version", version).Number("size", count).Number("sizeInBytes", bytes);
    storage_.Create(temporary, hint.Number("numOfAddFiles", actions.adds.size()).Json() + "\n");
    const std::vector<std::string> written = {temporary, Folder()};
    storage_.Sync(written);
    storage_.Rename(temporary, Folder() + "/_last_checkpoint");
  } catch (...) {
    storage_.Delete(temporary);
    throw;
  }
}

}  // namespace lakelet::delta
