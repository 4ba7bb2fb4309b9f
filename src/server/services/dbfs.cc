// DBFS.

#include <map>
#include <mutex>

#include "base/clock.h"
#include "server/file_path.h"
#include "server/limits.h"
#include "server/services.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr int64_t kIdleMs = 600'000;

FilePath PathOf(Context& context, const Json& arguments, const char* field = "path") {
  return FilePath::Mounted(context.names, RequiredText(arguments, field));
}

FileStatus StatusOf(const FilePath& path) {
  if (std::optional<FileStatus> status = path.Status()) return std::move(*status);
  throw Missing("The file or directory {} does not exist", path.Shown());
}

ApiError InTheWay(const FilePath& path) {
  return Taken("A file or directory already exists at {}", path.Shown());
}

Json Show(const FileStatus& file) {
  return {{"path", file.path},
          {"is_dir", file.is_folder},
          {"file_size", file.size},
          {"modification_time", file.modified_ms}};
}

std::string Block(const Json& arguments, const char* field) {
  std::string bytes = FromBase64(Text(arguments, field), field);
  if (bytes.size() <= limits::kDbfsBlockBytes) return bytes;
  throw ApiError(400, "MAX_BLOCK_SIZE_EXCEEDED", "A block can have at most {} bytes. Send several",
                 limits::kDbfsBlockBytes);
}

// Uploads that take several requests. The file appears when its handle is closed.
class Handles {
 public:
  int64_t Open(Context& context, const Json& arguments) {
    const FilePath path = PathOf(context, arguments);
    const bool overwrite = Flag(arguments, "overwrite");
    if (const auto old = path.Status(); old && (old->is_folder || !overwrite)) throw InTheWay(path);
    const std::scoped_lock lock(mutex_);
    CloseIdle();
    if (open_.size() >= limits::kDbfsHandles)
      throw ApiError(429, "RESOURCE_EXHAUSTED", "{} handles are open. Close some", open_.size());
    const int64_t handle = RandomNumber();
    open_[handle] = {std::make_unique<Upload>(context.staging, path), overwrite, NowMs()};
    return handle;
  }

  void Add(const Json& arguments) {
    const std::string bytes = Block(arguments, "data");
    const std::scoped_lock lock(mutex_);
    Handle& handle = Find(arguments)->second;
    handle.used_ms = NowMs();
    handle.upload->Write(bytes);
  }

  void Close(const Json& arguments) {
    std::unique_lock lock(mutex_);
    const Handle handle = std::move(open_.extract(Find(arguments)).mapped());
    lock.unlock();
    if (!handle.upload->Commit(handle.overwrite)) throw InTheWay(handle.upload->Target());
  }

 private:
  struct Handle {
    std::unique_ptr<Upload> upload;
    bool overwrite = false;
    int64_t used_ms = 0;
  };

  void CloseIdle() {
    std::erase_if(open_, [](const auto& each) { return each.second.used_ms + kIdleMs < NowMs(); });
  }

  std::map<int64_t, Handle>::iterator Find(const Json& arguments) {
    CloseIdle();
    const auto found = open_.find(Number(arguments, "handle").value_or(0));
    if (found != open_.end()) return found;
    throw Missing("The handle {} does not exist. It was closed, or idle for 10 minutes",
                  Text(arguments, "handle"));
  }

  std::mutex mutex_;
  std::map<int64_t, Handle> open_;
};

// A form can send the contents before the path.
void PutForm(Call& call, Context& context) {
  Upload contents(context.staging, FilePath::Mounted(context.names, "/upload"));
  std::map<std::string, std::string> texts;
  call.Http().ReadForm(limits::kFileBytes, [&](const std::string& field, std::string_view bytes) {
    if (field == "contents") contents.Write(bytes);
    if (IsOneOf(field, "path overwrite") && texts[field].size() < limits::kDbfsBlockBytes)
      texts[field] += bytes;
  });
  const Json arguments = With(call.Query(), texts);
  contents.Retarget(PathOf(context, arguments));
  if (!contents.Commit(Flag(arguments, "overwrite"))) throw InTheWay(contents.Target());
}

void Put(Call& call, Context& context) {
  if (call.Http().IsForm()) return PutForm(call, context);
  const Json& arguments = call.Arguments();
  Upload upload(context.staging, PathOf(context, arguments));
  upload.Write(Block(arguments, "contents"));
  if (!upload.Commit(Flag(arguments, "overwrite"))) throw InTheWay(upload.Target());
}

Json Read(Context& context, const Json& arguments) {
  const FilePath path = PathOf(context, arguments);
  if (StatusOf(path).is_folder) throw Invalid("{} is a directory", path.Shown());
  const int64_t offset = Number(arguments, "offset").value_or(0);
  const int64_t length = Number(arguments, "length").value_or(limits::kDbfsBlockBytes);
  if (offset < 0 || length < 0) throw Invalid("The offset and the length cannot be negative");
  if (std::cmp_greater(length, limits::kDbfsBlockBytes)) {
    throw ApiError(400, "MAX_READ_SIZE_EXCEEDED", "One read gives at most {} bytes",
                   limits::kDbfsBlockBytes);
  }
  const auto file = path.Open();
  std::string bytes(std::clamp<int64_t>(static_cast<int64_t>(file->Size()) - offset, 0, length), 0);
  if (!bytes.empty()) file->ReadAt(offset, bytes);
  return {{"bytes_read", bytes.size()}, {"data", ToBase64(bytes)}};
}

}  // namespace

void AddDbfs(Router& router, Context& context) {
  FilePath::Mounted(context.names, "/").CreateFolder();
  const auto handles = std::make_shared<Handles>();
  router.Add("POST /dbfs/create", [&context, handles](Call& call) {
    return Json{{"handle", handles->Open(context, call.Arguments())}};
  });
  router.AddAction("POST /dbfs/add-block", [=](Call& call) { handles->Add(call.Arguments()); });
  router.AddAction("POST /dbfs/close", [=](Call& call) { handles->Close(call.Arguments()); });
  router.AddAction("POST /dbfs/put", [&](Call& call) { Put(call, context); });
  router.Add("GET /dbfs/read", [&](Call& call) { return Read(context, call.Arguments()); });
  router.Add("GET /dbfs/get-status",
             [&](Call& call) { return Show(StatusOf(PathOf(context, call.Arguments()))); });
  router.Add("GET /dbfs/list", [&](Call& call) {
    const FilePath path = PathOf(context, call.Arguments());
    StatusOf(path);
    Json files = Json::array();
    for (const FileStatus& file : path.List()) files.push_back(Show(file));
    return Listing("files", std::move(files));
  });
  router.AddAction("POST /dbfs/mkdirs",
                   [&](Call& call) { PathOf(context, call.Arguments()).CreateFolder(); });
  router.AddAction("POST /dbfs/delete", [&](Call& call) {
    const FilePath path = PathOf(context, call.Arguments());
    if (!path.Status() || path.Delete(Flag(call.Arguments(), "recursive"))) return;
    throw ApiError(400, "IO_ERROR", "The directory {} is not empty. Pass recursive=true",
                   path.Shown());
  });
  router.AddAction("POST /dbfs/move", [&](Call& call) {
    const FilePath source = PathOf(context, call.Arguments(), "source_path");
    const FilePath target = PathOf(context, call.Arguments(), "destination_path");
    StatusOf(source);
    if (!source.MoveTo(target)) throw InTheWay(target);
  });
}

}  // namespace lakelet::server
