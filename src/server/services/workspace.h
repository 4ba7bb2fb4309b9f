#pragma once

#include <string>
#include <string_view>

#include "server/context.h"
#include "server/file_path.h"

// The workspace, as jobs read it. Everything here throws ApiError or Error.
namespace lakelet::server {

// With or without /Workspace before it.
FilePath WorkspacePath(Context& context, std::string_view path);

struct WorkspaceNotebook {
  std::string path;
  std::string language;
  std::string source;
};

WorkspaceNotebook ReadNotebook(Context& context, std::string_view path);

// Where a task's file or library is on this machine: in the workspace, in a volume, in DBFS, or
// else at that very path. It must exist.
std::string LocalPathOfCode(Context& context, std::string_view path);

}  // namespace lakelet::server
