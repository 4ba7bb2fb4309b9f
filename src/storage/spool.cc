#include "storage/spool.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace lakelet::storage {
namespace {

constexpr size_t kBytesInMemory = size_t{4} << 20;
[[maybe_unused]] constexpr int kPipeBytes = 1 << 20;
constexpr int kPatienceMs = 50;

Descriptor OpenPipe(const std::string& path) {
  // Standard input may be a socket, which cannot be opened by name.
  Descriptor pipe(path == "/dev/stdin" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (pipe.Number() < 0) throw SystemError(errno, "open", path);
#ifdef F_SETPIPE_SZ
  // The writer can then go on while what was read is being kept. It does no harm if this fails.
  fcntl(pipe.Number(), F_SETPIPE_SZ, kPipeBytes);
#endif
  return pipe;
}

Descriptor CreateNamelessFile(const std::string& folder) {
  std::error_code ignored;  // a failure shows when the file is created
  std::filesystem::create_directories(folder, ignored);
  std::string name = folder + "/pipe-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (file.Number() < 0) throw SystemError(errno, "create a temporary file in", folder);
  unlink(name.c_str());
  return file;
}

}  // namespace

bool IsPipe(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 &&
         (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode) || S_ISSOCK(status.st_mode));
}

Spool::Spool(std::string path, std::string temp_folder, std::function<void()> check_cancelled)
    : path_(std::move(path)),
      temp_folder_(std::move(temp_folder)),
      check_cancelled_(std::move(check_cancelled)),
      pipe_(OpenPipe(path_)) {}

size_t Spool::ReadAt(uint64_t offset, std::span<char> out) {
  const std::scoped_lock lock(mutex_);
  size_t done = offset < start_.size() ? start_.copy(out.data(), out.size(), offset) : 0;
  if (done < out.size() && offset + done < size_) {
    done += rest_->ReadAt(offset + done - start_.size(), out.subspan(done), temp_folder_);
  }
  while (done < out.size() && !ended_) {
    const bool is_wanted = size_ == offset + done;
    const size_t most =
        is_wanted ? out.size() - done : std::min<uint64_t>(out.size(), offset - size_);
    const size_t count = ReadPipe(out.subspan(done, most));
    Append({out.data() + done, count});
    if (is_wanted) done += count;
  }
  return done;
}

size_t Spool::ReadPipe(std::span<char> out) {
  while (true) {
    check_cancelled_();
    pollfd waiting{.fd = pipe_.Number(), .events = POLLIN};
    if (poll(&waiting, 1, kPatienceMs) <= 0) continue;
    const ssize_t count = read(pipe_.Number(), out.data(), out.size());
    if (count >= 0) {
      ended_ = count == 0;
      return static_cast<size_t>(count);
    }
    if (errno != EINTR && errno != EAGAIN) throw SystemError(errno, "read", path_);
  }
}

void Spool::Append(std::string_view bytes) {
  const std::string_view kept = bytes.substr(0, kBytesInMemory - start_.size());
  start_ += kept;
  if (kept.size() < bytes.size()) {
    // Bytes that left the pipe and could not be kept must not be skipped by a later read.
    try {
      if (!rest_) rest_.emplace(CreateNamelessFile(temp_folder_));
      rest_->WriteAt(size_ + kept.size() - start_.size(), bytes.substr(kept.size()), temp_folder_);
    } catch (const Error& error) {
      check_cancelled_ = [error] { throw Error(error); };
      throw;
    }
  }
  size_ += bytes.size();
}

}  // namespace lakelet::storage
