#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lakelet::storage {

// Tells one state of a file from another without reading it.
struct FileVersion {
  uint64_t size = 0;
  int64_t modified_ns = 0;
  uint64_t id = 0;  // changes when another file takes the name

  bool operator==(const FileVersion&) const = default;
};

// An open file. It stays the same file if its name is deleted or replaced. Callable from any
// thread.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual const std::string& Path() const = 0;

  // As it was when the file was opened.
  virtual FileVersion Version() const = 0;

  // Fills `out` from `offset`, which must lie within the size at opening. Throws if the file has
  // become too short.
  virtual void ReadAt(uint64_t offset, std::span<char> out) const = 0;

  // Throws if the file may have been rewritten in place since it was opened. Growth is allowed.
  virtual void CheckUnchanged() const = 0;

  uint64_t Size() const { return Version().size; }
};

// A file that is being written, by one thread at a time.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void Append(std::string_view bytes) = 0;
};

enum class EntryKind : uint8_t { kFile, kFolder, kOther };  // a symbolic link is kOther

struct FolderEntry {
  std::string name;
  EntryKind kind = EntryKind::kFile;
};

// The door to files. Callable from any thread.
class Storage {
 public:
  virtual ~Storage() = default;

  // Throws unless `path` names a regular file.
  virtual std::unique_ptr<InputFile> Open(const std::string& path) = 0;

  // Nothing if there is no such file or folder.
  virtual std::optional<FileVersion> Examine(const std::string& path) = 0;

  // The entries of a folder, in no order. A folder that does not exist has none.
  virtual std::vector<FolderEntry> List(const std::string& folder) = 0;

  // Creates a folder and those above it. Returns the ones that it created, outermost first.
  virtual std::vector<std::string> CreateFolders(const std::string& folder) = 0;

  // Publishes `bytes` durably at `path` unless the name is taken, in which case it returns false.
  // Readers see the whole file or none of it, and among racing writers at most one wins: commit
  // atomicity rests on this alone. After a throw the file may or may not exist.
  [[nodiscard]] virtual bool PutIfAbsent(const std::string& path, std::string_view bytes) = 0;

  // Begins a new file under a name that nobody else uses. It is not durable until synced.
  virtual std::unique_ptr<OutputFile> CreateStream(const std::string& path) = 0;

  // Gives the file `from` the name `to` in one step, replacing any file of that name.
  virtual void Rename(const std::string& from, const std::string& to) = 0;

  // Makes the contents of these files, and the entries of these folders, survive a power loss.
  virtual void Sync(std::span<const std::string> paths) = 0;

  // Deletes a file, a link or an empty folder. Returns false if it is gone already, or not empty.
  virtual bool Delete(const std::string& path) = 0;

  void Create(const std::string& path, std::string_view bytes) {
    CreateStream(path)->Append(bytes);
  }

  std::string ReadAll(const std::string& path) {
    const std::unique_ptr<InputFile> file = Open(path);
    std::string bytes(file->Size(), '\0');
    file->ReadAt(0, bytes);
    return bytes;
  }
};

// The files of this machine.
Storage& LocalStorage();

}  // namespace lakelet::storage
