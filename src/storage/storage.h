#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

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

// The door to files. Callable from any thread.
class Storage {
 public:
  virtual ~Storage() = default;

  // Throws unless `path` names a regular file.
  virtual std::unique_ptr<InputFile> Open(const std::string& path) = 0;
};

// The files of this machine.
Storage& LocalStorage();

}  // namespace lakelet::storage
