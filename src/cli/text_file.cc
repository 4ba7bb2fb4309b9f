#include "cli/text_file.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/limits.h"
#include "render/unicode.h"
#include "storage/descriptor.h"

namespace lakelet::cli {
namespace {

void CheckIsText(std::string_view text, std::string_view name) {
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = render::FirstCharacter(text.substr(at));
    if (code == 0 || code == render::kNotUtf8) {
      throw Error(ErrorKind::kInvalidData,
                  "'{}', line {}: this is not UTF-8 text. Save it as UTF-8", name,
                  1 + std::ranges::count(text.substr(0, at), '\n'));
    }
    at += size;
  }
}

}  // namespace

std::string ReadTextFile(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  const storage::Descriptor file(path == "-" ? dup(STDIN_FILENO)
                                             : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.Number() < 0) throw SystemError(errno, "open", name);

  std::string text;
  std::array<char, 1 << 16> buffer;
  while (const ssize_t size = read(file.Number(), buffer.data(), buffer.size())) {
    if (size < 0) throw SystemError(errno, "read", name);
    text.append(buffer.data(), size);
    if (text.size() > limits::kTextFileBytes) {
      throw Error(ErrorKind::kLimit,
                  "'{}' is over the limit of {} MiB. Split it into several files", name,
                  limits::kTextFileBytes >> 20);
    }
  }
  if (constexpr std::string_view kMark = "\ufeff"; text.starts_with(kMark)) {
    text.erase(0, kMark.size());
  }
  CheckIsText(text, name);
  return text;
}

}  // namespace lakelet::cli
