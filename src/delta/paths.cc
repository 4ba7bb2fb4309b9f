#include "delta/paths.h"

#include <cctype>
#include <filesystem>

#include "base/error.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

// Bytes beyond ASCII stay as they are, as Spark leaves them.
std::string Escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F || special.find(c) != std::string_view::npos) {
      escaped += fmt::format("%{:02X}", byte);
    } else {
      escaped += c;
    }
  }
  return escaped;
}

bool HasScheme(std::string_view uri) {
  const auto end = std::ranges::find_if(uri, [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '+' && c != '-' && c != '.';
  });
  return end != uri.begin() && std::string_view(end, uri.end()).starts_with(":/");
}

}  // namespace

std::string EncodeUri(std::string_view path) {
  // Java refuses a URI that holds a control or a space of any script, so all of those are encoded.
  std::string uri;
  for (const char c : Escape(path, " \"#%:<>?[\\]^`{|}")) {
    const auto byte = static_cast<unsigned char>(c);
    uri += byte < 0x80 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::string DecodeUri(std::string_view uri) {
  std::string path;
  for (size_t mark = uri.find('%'); mark != std::string_view::npos; mark = uri.find('%')) {
    path += uri.substr(0, mark);
    const std::string_view digits = uri.substr(mark + 1, 2);
    const int64_t byte = digits.size() == 2 ? ParseInteger(digits, 16).value_or(0) : 0;
    path += byte > 0 ? static_cast<char>(byte) : '%';
    uri.remove_prefix(mark + (byte > 0 ? 3 : 1));
  }
  return path.append(uri);
}

std::string CanonicalRoot(std::string_view location) {
  const std::string path =
      location.starts_with("file:/") ? ResolveUri("", location) : std::string(location);
  if (HasScheme(path)) {
    throw Error(ErrorKind::kUnsupported,
                "'{}' is not on this machine. Lakelet keeps Delta tables in local folders", path);
  }
  if (path.empty() || path.find('\0') != std::string::npos) {
    throw Error(ErrorKind::kUsage, "{:?} cannot be the path of a table", path);
  }
  std::error_code error;
  std::string root =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error).string();
  if (error) throw SystemError(error.value(), "examine", path);
  if (root.size() > 1 && root.ends_with('/')) root.pop_back();
  return root;
}

std::string ResolveUri(std::string_view root, std::string_view uri) {
  if (uri.starts_with("file:/")) {
    uri.remove_prefix(uri.starts_with("file:///") ? 7 : 5);
    if (uri.starts_with("//localhost/")) uri.remove_prefix(11);
  }
  if (uri.starts_with('/') || HasScheme(uri)) return DecodeUri(uri);
  std::string path;
  path.reserve(root.size() + 1 + uri.size());
  return path.append(root).append("/").append(DecodeUri(uri));
}

std::string AbsoluteUri(std::string_view path) {
  if (path.starts_with('/')) return "file:" + EncodeUri(path);
  const size_t after_scheme = path.find(':') + 1;
  return std::string(path.substr(0, after_scheme)) + EncodeUri(path.substr(after_scheme));
}

std::string PartitionFolder(std::string_view column, const std::optional<std::string>& value) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\{[]^";
  return Escape(column, kSpecial) + "=" +
         (value ? Escape(*value, kSpecial) : std::string(kNullPartition));
}

}  // namespace lakelet::delta
