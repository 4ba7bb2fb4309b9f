#pragma once

#include <cerrno>
#include <map>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::fuzz {

// Files in memory, for one thread. All were written in 1970, and folders exist by their files.
class MemoryStorage final : public storage::Storage {
 public:
  std::map<std::string, std::string> files;

  std::unique_ptr<storage::InputFile> Open(const std::string& path) override {
    if (!files.contains(path)) throw SystemError(ENOENT, "open", path);
    return std::make_unique<Input>(path, files[path], VersionOf(path));
  }

  std::optional<storage::FileVersion> Examine(const std::string& path) override {
    if (files.contains(path)) return VersionOf(path);
    if (List(path).empty()) return std::nullopt;
    return storage::FileVersion{};
  }

  std::vector<storage::FolderEntry> List(const std::string& folder) override {
    const std::string start = folder.ends_with('/') ? folder : folder + "/";
    std::vector<storage::FolderEntry> entries;
    for (const auto& [path, bytes] : files) {
      if (!path.starts_with(start)) continue;
      const size_t slash = path.find('/', start.size());
      std::string name = path.substr(start.size(), slash - start.size());
      if (name.empty() || (!entries.empty() && entries.back().name == name)) continue;
      entries.push_back({std::move(name), slash == std::string::npos
                                              ? storage::EntryKind::kFile
                                              : storage::EntryKind::kFolder});
    }
    return entries;
  }

  std::vector<std::string> CreateFolders(const std::string& /*folder*/) override { return {}; }

  bool PutIfAbsent(const std::string& path, std::string_view bytes) override {
    return files.emplace(path, bytes).second;
  }

  std::unique_ptr<storage::OutputFile> CreateStream(const std::string& path) override {
    return std::make_unique<Output>(files[path]);
  }

  void Rename(const std::string& from, const std::string& to) override {
    files[to] = files.extract(from).mapped();
  }

  void Sync(std::span<const std::string> /*paths*/) override {}
  bool Delete(const std::string& path) override { return files.erase(path) > 0; }

 private:
  class Input final : public storage::InputFile {
   public:
    Input(std::string path, std::string bytes, storage::FileVersion version)
        : path_(std::move(path)), bytes_(std::move(bytes)), version_(version) {}

    const std::string& Path() const override { return path_; }
    storage::FileVersion Version() const override { return version_; }
    void CheckUnchanged() const override {}
    void ReadAt(uint64_t offset, std::span<char> out) const override {
      if (bytes_.copy(out.data(), out.size(), offset) != out.size()) std::abort();
    }

   private:
    std::string path_;
    std::string bytes_;
    storage::FileVersion version_;
  };

  class Output final : public storage::OutputFile {
   public:
    explicit Output(std::string& bytes) : bytes_(bytes) {}
    void Append(std::string_view bytes) override { bytes_ += bytes; }

   private:
    std::string& bytes_;
  };

  storage::FileVersion VersionOf(const std::string& path) {
    return {.size = files[path].size(), .id = std::hash<std::string>{}(path)};
  }
};

}  // namespace lakelet::fuzz
