#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::workbook {

// The attributes of an XML element. Here and below, names are without their namespace's prefix.
class Attributes {
 public:
  explicit Attributes(const char** pairs) : pairs_(pairs) {}

  // Empty if there is none of that name.
  std::string_view operator[](std::string_view name) const;

 private:
  const char** pairs_;
};

// Hears an XML document from start to end. Any method may throw.
class XmlListener {
 public:
  virtual ~XmlListener() = default;

  virtual void Start(std::string_view name, const Attributes& attributes) = 0;
  virtual void End(std::string_view /*name*/) {}
  virtual void Text(std::string_view /*piece*/) {}
};

// The zip archive that a workbook is, and the XML parts in it.
class Package {
 public:
  // `file` must outlive the package. `check_cancelled`, if set, is called now and then.
  Package(const storage::InputFile& file, std::function<void()> check_cancelled);
  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;
  ~Package();

  const std::string& Path() const { return file_.Path(); }
  bool Has(const std::string& part) const;

  // Streams a part, which is never whole in memory.
  void Parse(const std::string& part, XmlListener& listener) const;
  // For a part whose attributes say everything.
  void ForEachElement(const std::string& part,
                      const std::function<void(std::string_view, const Attributes&)>& visit) const;

  // The bytes, up to `most`, that a file of this size may unpack to.
  uint64_t Room(uint64_t most) const;

  Error Damaged(std::string_view how) const;
  Error TooLarge() const;

 private:
  struct Archive;

  const storage::InputFile& file_;
  std::function<void()> check_cancelled_;
  std::unique_ptr<Archive> archive_;
};

// Nothing unless `text` is all digits.
std::optional<uint32_t> WholeNumber(std::string_view text);

}  // namespace lakelet::workbook
