#include "cli/table_upkeep.h"

#include "cli/signals.h"
#include "operations/table_name.h"

namespace lakelet::cli {

engine::TableUpkeep OpenForUpkeep(Program& program, const std::string& table) {
  engine::TableUpkeep upkeep =
      engine::OpenForUpkeep(program.Database(), operations::TableParts(table));
  upkeep.host.progress = [&program](double fraction) {
    ThrowIfStopped();
    program.Watcher().SetProgress(fraction);
  };
  return upkeep;
}

}  // namespace lakelet::cli
