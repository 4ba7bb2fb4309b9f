#include "delta/latest_definition.h"

#include <algorithm>

namespace lakelet::delta {
namespace {

// At least the protocol and the metadata, if the commit has them.
Actions ReadDefiningActions(const Log& log, int64_t version) {
  const std::string path = log.CommitPath(version);
  const std::string commit = log.Storage().ReadAll(path);
  std::string lines;
  for (std::string_view rest = commit; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const auto has = [&](std::string_view name) {
      return line.find(name) != std::string_view::npos;
    };
    if (has("metaData") || has("protocol")) lines += line;
    lines += '\n';
  }
  Actions actions;
  ParseActions(std::move(lines), path, actions);
  return actions;
}

}  // namespace

std::shared_ptr<const Definition> LatestDefinition(Table& table) {
  const LogListing listing = table.GetLog().List();
  const int64_t checkpoint = listing.checkpoints.empty() ? -1 : listing.checkpoints[0].version;
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  for (int64_t version = listing.Latest().value_or(-1);
       version > checkpoint && listing.commits.contains(version); --version) {
    Actions commit = ReadDefiningActions(table.GetLog(), version);
    if (!protocol) protocol = std::move(commit.protocol);
    if (!metadata) metadata = std::move(commit.metadata);
    if (protocol && metadata) {
      return std::make_shared<Definition>(
          Definition::Load(std::move(*protocol), std::move(*metadata)));
    }
  }
  const SnapshotPtr snapshot = table.Find();
  return snapshot ? snapshot->definition : nullptr;
}

}  // namespace lakelet::delta
