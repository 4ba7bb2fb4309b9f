// The Files API. The service has it for volumes alone; here any other path is in DBFS.

#include <ctime>

#include "server/file_path.h"
#include "server/limits.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

FilePath PathOf(Call& call, Context& context) {
  return FilePath::Mounted(context.names, call.Part().empty() ? "/" : call.Part());
}

FilePath Existing(Call& call, Context& context, bool folder) {
  FilePath path = PathOf(call, context);
  if (const auto status = path.Status(); status && status->is_folder == folder) return path;
  throw ApiError(404, "NOT_FOUND", "The {} {} does not exist", folder ? "directory" : "file",
                 path.Shown());
}

HttpResponse NoContent() {
  return {.status = 204};
}

HttpResponse Put(Call& call, Context& context) {
  const bool overwrite = Flag(call.Query(), "overwrite", true);
  Upload upload(context.staging, PathOf(call, context));
  if (overwrite || !upload.Target().Status()) {
    call.Http().ReadBody(limits::kFileBytes, [&](std::string_view bytes) { upload.Write(bytes); });
    if (upload.Commit(overwrite)) return NoContent();
  }
  throw ApiError(409, "ALREADY_EXISTS", "{} already exists", upload.Target().Shown());
}

HttpResponse Get(Call& call, Context& context) {
  const std::shared_ptr<storage::InputFile> file = Existing(call, context, false).Open();
  const std::string since = call.Http().Header("If-Unmodified-Since");
  tm time{};
  if (strptime(since.c_str(), "%a, %d %b %Y %H:%M:%S", &time) != nullptr &&
      file->Version().modified_ns / 1'000'000'000 > timegm(&time)) {
    throw ApiError(412, "PRECONDITION_FAILED", "{} has changed since {}", call.Part(), since);
  }
  return Download(file);
}

Json List(Call& call, Context& context) {
  const std::vector<FileStatus> files = Existing(call, context, true).List();
  std::vector<std::string> keys;
  for (const FileStatus& file : files) keys.push_back(file.path);
  return Page(call, "contents", keys, [&](size_t i) {
    const FileStatus& file = files[i];
    Json entry = {{"name", file.Name()},
                  {"path", file.is_folder ? file.path + "/" : file.path},
                  {"is_directory", file.is_folder}};
    if (file.is_folder) return entry;
    return With(entry, {{"file_size", file.size}, {"last_modified", file.modified_ms}});
  });
}

HttpResponse Delete(Call& call, Context& context, bool folder) {
  if (Existing(call, context, folder).Delete(/*recursive=*/false)) return NoContent();
  throw ApiError(400, "BAD_REQUEST", "The directory {} is not empty", call.Part());
}

}  // namespace

void AddFiles(Router& router, Context& context) {
  router.Add("PUT /fs/files/*", [&](Call& call) { return Put(call, context); });
  router.Add("GET /fs/files/*", [&](Call& call) { return Get(call, context); });
  router.Add("HEAD /fs/files/*", [&](Call& call) { return Get(call, context); });
  router.Add("DELETE /fs/files/*", [&](Call& call) { return Delete(call, context, false); });

  router.Add("PUT /fs/directories/*", [&](Call& call) {
    PathOf(call, context).CreateFolder();
    return NoContent();
  });
  router.Add("GET /fs/directories/*", [&](Call& call) { return List(call, context); });
  router.AddAction("HEAD /fs/directories/*", [&](Call& call) { Existing(call, context, true); });
  router.Add("DELETE /fs/directories/*", [&](Call& call) { return Delete(call, context, true); });

  // Newer SDKs ask how to transfer files. Older ones try a link first, and give that up at a 404.
  router.Add("GET /fs/endpoints", [](Call& call) {
    const Json endpoint = {{"api", "FILES_API"},
                           {"api_version", "2.0"},
                           {"scheme", "http"},
                           {"hostname", call.Http().Header("Host")},
                           {"multipart_upload_supported", false}};
    return Listing("endpoints", Json::array({endpoint}));
  });
  router.AddAction("POST /fs/create-download-url", [](Call& /*call*/) {
    throw ApiError(404, "NOT_FOUND", "Lakelet makes no links to files: GET the file itself");
  });
}

}  // namespace lakelet::server
