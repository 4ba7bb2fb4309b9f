#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "storage/descriptor.h"
#include "storage/storage.h"

// The files of a volume, of DBFS or of the workspace, as the APIs reach them.
namespace lakelet::server {

struct FileStatus {
  std::string path;  // as the API shows it
  bool is_folder = false;
  uint64_t size = 0;
  int64_t modified_ms = 0;

  std::string Name() const { return path.substr(path.rfind('/') + 1); }
};

// An absolute path without doubled or final slashes. Throws ApiError for `..`.
std::string CleanPath(std::string_view path);

// A path that is sure to be inside its root: it has no `..`, and passes through no link. Changes
// are durable. Everything here throws ApiError or Error.
class FilePath {
 public:
  // `inside` is the end of `shown`, and both are clean.
  FilePath(std::string shown, const std::string& root, std::string_view inside);

  // One under /Volumes is in that volume, and any other is in DBFS.
  static FilePath Mounted(catalog::Catalog& names, std::string_view path);

  const std::string& Shown() const { return shown_; }
  const std::string& Local() const { return local_; }
  bool IsRoot() const { return is_root_; }

  std::optional<FileStatus> Status() const;

  // By name, without links and special files. A file lists itself.
  std::vector<FileStatus> List() const;

  std::unique_ptr<storage::InputFile> Open() const { return storage::LocalStorage().Open(local_); }

  // With those above it. Throws if a file is in the way.
  void CreateFolder() const { CreateFolders(local_); }

  // Returns false for a folder that is not empty, unless `recursive`.
  bool Delete(bool recursive) const;

  // Returns false if `target` is taken. To another disk, the copy is whole before this is deleted.
  bool MoveTo(const FilePath& target) const;

 private:
  friend class Upload;
  void CreateFolders(const std::string& folder) const;
  bool TakeFrom(const std::string& local) const;  // by renaming it, unless this path is taken

  std::string shown_;
  std::string local_;
  bool is_root_;
};

// A file that appears whole, or not at all.
class Upload {
 public:
  // It is written in the folder `staging`, where no query finds it, unless that is on another disk.
  Upload(const std::string& staging, FilePath target);
  ~Upload();

  const FilePath& Target() const { return target_; }

  // For bytes that came before their path. It must be on the same disk.
  void Retarget(FilePath target) { target_ = std::move(target); }

  void Write(std::string_view bytes);

  // Returns false if the path is taken: by a folder, or without `overwrite` by a file.
  [[nodiscard]] bool Commit(bool overwrite);

 private:
  FilePath target_;
  std::string temporary_;
  storage::Descriptor file_;
  uint64_t size_ = 0;
};

}  // namespace lakelet::server
