#include "operations/upkeep_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "delta/upkeep_settings.h"
#include "operations/table_name.h"
#include "render/escape.h"
#include "render/quantity.h"

namespace lakelet::operations {
namespace {

using delta::FileState;
using render::Quantity;

constexpr size_t kMostDamageShown = 20;
constexpr int64_t kBarCells = 30;

std::string ShellWord(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./:=@,").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string Histogram(const delta::Health& health) {
  const int64_t most = std::ranges::max(health.by_size, {}, &delta::Tally::files).files;
  std::string text;
  for (size_t i = 0; i < health.by_size.size(); ++i) {
    const int64_t files = health.by_size[i].files;
    text += fmt::format("  {:<16}{:>9}", SizeClassText(i), render::GroupDigits(files));
    for (int64_t cell = 0; cell * most < files * kBarCells; ++cell) text += cell == 0 ? " █" : "█";
    text += '\n';
  }
  return text;
}

std::string Findings(const delta::Health& health) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<18}{}\n", label, value);
  };
  line("Live data", TallyText(health.live));
  line("Data on disk", TallyText(health.on_disk));
  line("Tombstones", TallyText(health.tombstoned) + ", for time travel");
  line("Orphans", TallyText(health.orphans) + ", which no commit names");
  if (health.change_feed.files > 0) line("Change feed", TallyText(health.change_feed));
  if (health.foreign.files > 0) line("Not Delta's", TallyText(health.foreign) + ", never deleted");
  std::string deleted = render::GroupDigits(health.deleted_rows);
  if (health.rows > 0) {
    deleted += fmt::format(
        " of {} stored ({:.1f}%)", render::GroupDigits(*health.rows),
        100.0 * static_cast<double>(health.deleted_rows) / static_cast<double>(*health.rows));
  }
  line("Deleted rows", deleted);
  line("Log", fmt::format("{}, {} since a checkpoint", Quantity(health.commits, "commit"),
                          render::GroupDigits(health.commits_since_checkpoint)));
  line("Oldest version", health.oldest_version > health.version
                             ? "none: the newest is damaged"
                             : fmt::format("{} still reads", health.oldest_version));
  return fmt::format("{}\nLive files by size (the target is {})\n{}", text,
                     render::ByteSize(health.target_bytes), Histogram(health));
}

}  // namespace

std::string TallyText(const delta::Tally& tally) {
  return fmt::format("{} ({})", Quantity(tally.files, "file"), render::ByteSize(tally.bytes));
}

std::string VersionsText(const std::vector<delta::Versions>& ranges) {
  std::vector<std::string> parts;
  for (const auto& [first, last] : ranges) {
    parts.push_back(first == last ? std::to_string(first) : fmt::format("{} to {}", first, last));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string SizeClassText(size_t index) {
  constexpr std::array kTexts = {"under 100 KB", "under 1 MB", "under 10 MB",
                                 "under 100 MB", "under 1 GB", "1 GB or more"};
  static_assert(kTexts.size() == delta::kSizeClasses.size() + 1);
  return kTexts.at(index);
}

std::string DescribePrice(const delta::VacuumPlan& plan) {
  const delta::Snapshot& table = *plan.inventory.snapshot;
  const std::string retention = delta::DurationText(plan.retention_ms);
  const std::string wait =
      delta::DurationText(std::max(plan.retention_ms, plan.table_retention_ms));
  std::string text = fmt::format("'{}' at version {}, retaining {}\n",
                                 render::PrintableLine(table.root), table.version, retention);
  const auto item = [&](const delta::Tally& tally, const std::string& which) {
    if (tally.files > 0) text += fmt::format("  {} {}\n", TallyText(tally), which);
  };
  text += plan.doomed.empty() ? "Nothing to delete.\n"
                              : fmt::format("To delete: {}\n", TallyText(plan.Doomed()));
  item(plan.Doomed(FileState::kTombstoned), "that commits have removed from the table");
  item(plan.Doomed(FileState::kChangeFeed), "of the change feed, which table_changes then lacks");
  item(plan.Doomed(FileState::kOrphan), "that no commit names, over " + wait + " old");
  if (plan.retained.files + plan.young_orphans.files + plan.shared.files + plan.foreign.files > 0) {
    text += "To keep, besides the live files:\n";
  }
  item(plan.retained, "of the last " + retention + " of history");
  item(plan.young_orphans, "that a running writer may yet commit, until " + wait + " old");
  item(plan.shared, "that a shallow clone uses");
  item(plan.foreign, "that no Delta writer made");

  const delta::LostVersions after = plan.LostAfterwards();
  const std::vector<delta::Versions> lost = after.Since(plan.inventory.lost);
  if (lost.empty()) return text + "No version is lost.\n";
  const bool one = lost.front().first == lost.back().last;
  return text + fmt::format(
                    "{} {} can then no longer be read or restored. The oldest version "
                    "that still reads will be {}.\n",
                    one ? "Version" : "Versions", VersionsText(lost), after.OldestReadable());
}

std::vector<Remedy> RemediesFor(const delta::Health& health, const std::string& table,
                                const std::string& home) {
  std::vector<Remedy> remedies;
  const auto add = [&](const std::string& arguments, const std::string& reason) {
    remedies.push_back(
        {fmt::format("lakelet {}{}", arguments, home.empty() ? "" : " --home " + ShellWord(home)),
         reason});
  };
  for (const std::string& path : health.spare_checkpoints) {
    remedies.push_back({"rm " + ShellWord(path), "the table reads without this checkpoint"});
  }
  if (health.sound_version && health.sound_version < health.version) {
    add("sql " + ShellWord(fmt::format("RESTORE {} TO VERSION AS OF {}", TableSql(table),
                                       *health.sound_version)),
        "if you have no copy: goes back to the newest version that has all its files");
  }
  if (health.missing_data_files > 0) {
    add("sql " + ShellWord("FSCK REPAIR TABLE " + TableSql(table)),
        "if you have no copy: gives up the rows of " +
            Quantity(health.missing_data_files, "missing file"));
  }
  if (!health.damage.empty()) return remedies;

  const std::string word = ShellWord(table);
  if (health.to_optimize.files > 0)
    add("optimize " + word, "rewrites " + TallyText(health.to_optimize));
  if (health.to_purge.files > 0) {
    add("optimize " + word + " --purge", "drops the deleted rows of " + TallyText(health.to_purge));
  }
  if (health.to_vacuum.files > 0) {
    add("vacuum " + word, "deletes " + TallyText(health.to_vacuum));
  } else if (health.needs_checkpoint) {
    add("vacuum " + word, "deletes no data, and writes the checkpoint that is overdue");
  } else if (health.tombstoned.files > 0) {
    add("vacuum " + word + " --retain-hours 0 --force --dry-run",
        fmt::format("shows the price of deleting tombstones before they are {} old",
                    delta::DurationText(health.retention_ms)));
  }
  return remedies;
}

std::string DescribeHealth(const std::string& root, const delta::Health& health,
                           const std::vector<Remedy>& remedies) {
  std::string text = fmt::format("'{}'", render::PrintableLine(root));
  text += health.version ? fmt::format(" at version {}\n\n{}", *health.version, Findings(health))
                         : " cannot be read\n";
  text += health.damage.empty()
              ? "\nNo file is missing or damaged.\n"
              : "\nDamage, best mended by copying the files back from a backup:\n";
  for (size_t i = 0; i < std::min(health.damage.size(), kMostDamageShown); ++i) {
    text += fmt::format("  {}\n", render::PrintableLine(health.damage[i].problem));
  }
  if (health.damage.size() > kMostDamageShown) {
    text += fmt::format("  and {} more, which --format json lists\n",
                        health.damage.size() - kMostDamageShown);
  }
  if (remedies.empty()) return health.damage.empty() ? text + "Nothing needs doing.\n" : text;
  text += "\nWhat would help:\n";
  for (const auto& [command, reason] : remedies) {
    text += fmt::format("  # {}\n  {}\n", reason, render::PrintableLine(command));
  }
  return text;
}

}  // namespace lakelet::operations
