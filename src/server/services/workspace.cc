// The workspace's folders, notebooks and files. Each is a file in the home folder, as it was sent,
// and the store tells which are notebooks.

#include "server/services/workspace.h"

#include <map>

#include "catalog/mounts.h"
#include "server/limits.h"
#include "server/notebook.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kNotebook = "notebook";

FileStatus StatusOf(const FilePath& path) {
  if (std::optional<FileStatus> status = path.Status()) return std::move(*status);
  throw Missing("Path ({}) does not exist", path.Shown());
}

// It follows from the path, by FNV-1a, and fits a double.
int64_t ObjectId(std::string_view path) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char c : path) hash = (hash ^ c) * 0x100000001B3;
  return (hash >> 12) + 1;
}

Json Show(Store& store, const FileStatus& file) {
  Json object = {{"path", file.path},
                 {"object_type", "DIRECTORY"},
                 {"object_id", ObjectId(file.path)},
                 {"resource_id", std::to_string(ObjectId(file.path))}};
  if (file.is_folder) return object;
  const Json notebook = store.Find(kNotebook, file.path);
  object["object_type"] = notebook.is_null() ? "FILE" : "NOTEBOOK";
  object["created_at"] = object["modified_at"] = file.modified_ms;
  object["size"] = file.size;
  return With(object, Only(notebook, "language"));
}

// `notebook` is null for a plain file.
void Commit(Store& store, Upload& upload, bool overwrite, const Json& notebook) {
  const std::string& path = upload.Target().Shown();
  store.Transact([&] {
    if (!upload.Commit(overwrite)) throw Taken("Path ({}) already exists.", path);
    notebook.is_null() ? static_cast<void>(store.Erase(kNotebook, path))
                       : store.Put(kNotebook, path, notebook);
  });
}

std::string FormatOf(const Json& arguments, const char* otherwise) {
  std::string format = Text(arguments, "format", otherwise);
  if (IsOneOf(format, "DBC HTML R_MARKDOWN"))
    throw Unimplemented("Lakelet does not implement the format {}. Use SOURCE or JUPYTER", format);
  if (!IsOneOf(format, "SOURCE JUPYTER AUTO RAW")) throw Invalid("{} is not a format", format);
  return format;
}

void Import(Context& context, const Json& arguments, std::string_view content) {
  std::string path = RequiredText(arguments, "path");
  std::string format = FormatOf(arguments, "SOURCE");
  if (format == "AUTO") {
    const bool is_source = !LanguageOfName(path).empty() && HasNotebookHeader(content);
    format = is_source ? "SOURCE" : path.ends_with(".ipynb") ? "JUPYTER" : "RAW";
  }
  Json notebook;
  if (format == "JUPYTER") {
    notebook = {{"language", LanguageOfJupyter(content)}, {"format", format}};
  } else if (format == "SOURCE") {
    const std::string named = LanguageOfName(path);
    notebook = {{"language", arguments.contains("language") || named.empty()
                                 ? Choice(arguments, "language", "PYTHON SQL SCALA R")
                                 : named},
                {"format", format}};
  }
  if (!notebook.is_null() && Text(arguments, "format") == "AUTO") path.resize(path.rfind('.'));
  Upload upload(context.staging, WorkspacePath(context, path));
  upload.Write(content);
  Commit(context.store, upload, Flag(arguments, "overwrite"), notebook);
}

void Import(Call& call, Context& context) {
  if (!call.Http().IsForm()) {
    const Json& arguments = call.Arguments();
    return Import(context, arguments, FromBase64(Text(arguments, "content"), "content"));
  }
  Upload upload(context.staging, WorkspacePath(context, "/upload"));
  std::map<std::string, std::string> fields;
  call.Http().ReadForm(limits::kFileBytes, [&](const std::string& name, std::string_view bytes) {
    if (name == "content") upload.Write(bytes);
    if (IsOneOf(name, "content path format language overwrite") &&
        fields[name].size() <= limits::kNotebookBytes) {
      fields[name] += bytes;
    }
  });
  const std::string content = std::exchange(fields["content"], "");
  const Json arguments = fields;
  if (content.size() <= limits::kNotebookBytes) return Import(context, arguments, content);
  if (!IsOneOf(FormatOf(arguments, "SOURCE"), "AUTO RAW"))
    throw Invalid("A notebook can have at most {} bytes", limits::kNotebookBytes);
  upload.Retarget(WorkspacePath(context, RequiredText(arguments, "path")));
  Commit(context.store, upload, Flag(arguments, "overwrite"), nullptr);
}

// As deployment tools send files: raw, and a notebook if it looks like one.
void ImportFile(Call& call, Context& context) {
  const Json arguments = With(call.Query(), {{"path", call.Part()}, {"format", "AUTO"}});
  Upload upload(context.staging, WorkspacePath(context, call.Part()));
  std::string start;
  call.Http().ReadBody(limits::kFileBytes, [&](std::string_view bytes) {
    upload.Write(bytes);
    if (start.size() <= limits::kNotebookBytes) start += bytes;
  });
  if (start.size() <= limits::kNotebookBytes) return Import(context, arguments, start);
  Commit(context.store, upload, Flag(arguments, "overwrite"), nullptr);
}

Reply Export(Context& context, const Json& arguments) {
  const FilePath path = WorkspacePath(context, RequiredText(arguments, "path"));
  const FileStatus status = StatusOf(path);
  if (status.is_folder)
    throw Invalid("{} is a directory. Export its files one by one", status.path);
  const Json notebook = context.store.Find(kNotebook, status.path);
  const std::string format = FormatOf(arguments, "SOURCE");
  const std::string stored = Text(notebook, "format");
  const bool converts =
      !notebook.is_null() && IsOneOf(format, "SOURCE JUPYTER") && format != stored;
  const bool direct = Flag(arguments, "direct_download");
  if (direct && !converts) return Download(path.Open());
  if (status.size > limits::kNotebookBytes) {
    throw ApiError(400, "MAX_NOTEBOOK_SIZE_EXCEEDED", "{} is too large. Pass direct_download=true",
                   status.path);
  }

  const std::string language = Text(notebook, "language");
  std::string content = storage::LocalStorage().ReadAll(path.Local());
  if (converts)
    content = (format == "SOURCE" ? JupyterToSource : SourceToJupyter)(content, language);
  if (direct) return HttpResponse{.type = "application/octet-stream", .body = std::move(content)};
  const std::string name = status.Name();
  std::string type = name.find('.') == std::string::npos ? "" : name.substr(name.rfind('.') + 1);
  if (!notebook.is_null())
    type = (converts ? format : stored) == "JUPYTER" ? "ipynb" : ExtensionOf(language);
  return Json{{"content", ToBase64(content)}, {"file_type", type}};
}

void Delete(Context& context, const Json& arguments) {
  const FilePath path = WorkspacePath(context, RequiredText(arguments, "path"));
  context.store.Transact([&] {
    StatusOf(path);
    if (!path.Delete(Flag(arguments, "recursive"))) {
      throw ApiError(400, "DIRECTORY_NOT_EMPTY", "Folder ({}) is not empty. Pass recursive=true",
                     path.Shown());
    }
    context.store.Erase(kNotebook, path.Shown());
    context.store.EraseStartingWith(kNotebook, path.Shown() + "/");
  });
}

}  // namespace

FilePath WorkspacePath(Context& context, std::string_view given) {
  std::string path = CleanPath(given);
  if ((path + "/").starts_with("/Workspace/")) path = CleanPath(path.substr(10) + "/");
  return {path, context.options.database.home + "/workspace", path};
}

WorkspaceNotebook ReadNotebook(Context& context, std::string_view path) {
  const FilePath file = WorkspacePath(context, path);
  const Json notebook = context.store.Find(kNotebook, file.Shown());
  if (notebook.is_null()) {
    throw Missing("There is no notebook at {} in the workspace. Import one as SOURCE or JUPYTER",
                  file.Shown());
  }
  const std::string language = Text(notebook, "language");
  std::string source = storage::LocalStorage().ReadAll(file.Local());
  if (Text(notebook, "format") == "JUPYTER") source = JupyterToSource(source, language);
  return {file.Shown(), language, std::move(source)};
}

std::string LocalPathOfCode(Context& context, std::string_view path) {
  storage::Storage& disk = storage::LocalStorage();
  std::string local(path);
  if (path.starts_with("file:")) {
    local.erase(0, 5);
  } else if (path.starts_with("dbfs:") || path.starts_with("/Volumes/")) {
    local = catalog::LocalPath(context.names, path);
  } else if (path.starts_with('/') && disk.Examine(WorkspacePath(context, path).Local())) {
    local = WorkspacePath(context, path).Local();
  }
  if (local.starts_with('/') && disk.Examine(local)) return local;
  throw Missing("The file {} does not exist. Upload it to the workspace, a volume or DBFS", path);
}

void AddWorkspace(Router& router, Context& context) {
  for (const std::string& folder : {std::string("/Shared"), fmt::format("/Users/{}", kUserName)})
    storage::LocalStorage().CreateFolders(context.options.database.home + "/workspace" + folder);
  const auto path_of = [&context](Call& call) {
    return WorkspacePath(context, RequiredText(call.Arguments(), "path"));
  };
  router.AddAction("POST /workspace/import", [&](Call& call) { Import(call, context); });
  router.Add("GET /workspace/export",
             [&](Call& call) { return Export(context, call.Arguments()); });
  router.Add("GET /workspace/get-status", [&context, path_of](Call& call) {
    return Show(context.store, StatusOf(path_of(call)));
  });
  router.Add("GET /workspace/list", [&context, path_of](Call& call) {
    StatusOf(path_of(call));
    const int64_t after = Number(call.Arguments(), "notebooks_modified_after").value_or(0);
    Json objects = Json::array();
    for (const FileStatus& file : path_of(call).List()) {
      Json object = Show(context.store, file);
      if (!object.contains("language") || file.modified_ms > after)
        objects.push_back(std::move(object));
    }
    return Listing("objects", std::move(objects));
  });
  router.AddAction("POST /workspace/mkdirs", [=](Call& call) { path_of(call).CreateFolder(); });
  router.AddAction("POST /workspace/delete",
                   [&](Call& call) { Delete(context, call.Arguments()); });
  router.AddAction("POST /workspace-files/import-file/*",
                   [&](Call& call) { ImportFile(call, context); });
  router.Add("GET /workspace-files/*", [&](Call& call) {
    return Export(context, {{"path", call.Part()}, {"format", "AUTO"}, {"direct_download", true}});
  });
}

}  // namespace lakelet::server
