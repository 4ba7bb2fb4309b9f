#pragma once

#include <memory>
#include <span>
#include <string>

// Filters that turn the bytes of a file into UTF-8 text. In each, `path` is for error messages.
namespace lakelet::csv {

class Stream {
 public:
  virtual ~Stream() = default;

  // Fills `out`, unless the stream ends first. Returns the bytes read.
  virtual size_t Read(std::span<char> out) = 0;
};

std::unique_ptr<Stream> Gunzip(std::unique_ptr<Stream> source, const std::string& path);
std::unique_ptr<Stream> Unzstd(std::unique_ptr<Stream> source, const std::string& path);

// Bytes that `encoding` does not have become 0xFF, which is then reported, with its place, as not
// UTF-8.
std::unique_ptr<Stream> ToUtf8(std::unique_ptr<Stream> source, const std::string& encoding);

}  // namespace lakelet::csv
