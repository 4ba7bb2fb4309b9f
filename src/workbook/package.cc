#include "workbook/package.h"

#include <expat.h>
#include <miniz.h>

#include <algorithm>
#include <charconv>
#include <exception>
#include <utility>

#include "base/limits.h"

namespace lakelet::workbook {
namespace {

// Far more than any workbook has, and few enough that expat's stack of open elements stays small.
constexpr int kMostDepth = 200;

std::string_view LocalName(const char* name) {
  const char* start = name;
  for (; *name != '\0'; ++name) {
    if (*name == ':') start = name + 1;
  }
  return {start, name};
}

// Keeps an exception away from a C library's frames, until the library has returned.
class Failure {
 public:
  // Returns whether `work`, and all work before it, succeeded.
  template <class Work>
  bool Try(Work work) noexcept {
    try {
      if (!exception_) work();
    } catch (...) {
      exception_ = std::current_exception();
    }
    return !exception_;
  }

  void Rethrow() {
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
  }

 private:
  std::exception_ptr exception_;
};

class XmlParser {
 public:
  XmlParser(const Package& package, const std::string& part, XmlListener& listener)
      : package_(package), part_(part), listener_(listener) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), OnStart, OnEnd);
    XML_SetCharacterDataHandler(parser_.get(), OnText);
    XML_SetStartDoctypeDeclHandler(parser_.get(), OnDoctype);
  }

  void Feed(std::string_view bytes, bool is_last) {
    const XML_Status status = XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()),
                                        static_cast<int>(is_last));
    failure_.Rethrow();
    if (status != XML_STATUS_OK) throw Damaged(XML_ErrorString(XML_GetErrorCode(parser_.get())));
  }

 private:
  Error Damaged(std::string_view how) const {
    return package_.Damaged(fmt::format("in {}, {}", part_, how));
  }

  template <class Work>
  static void Handle(void* data, Work work) {
    XmlParser& self = *static_cast<XmlParser*>(data);
    if (!self.failure_.Try([&] { work(self); })) XML_StopParser(self.parser_.get(), XML_FALSE);
  }

  static void OnStart(void* data, const char* name, const char** attributes) {
    Handle(data, [&](XmlParser& self) {
      if (++self.depth_ > kMostDepth) throw self.Damaged("elements are nested too deeply");
      self.listener_.Start(LocalName(name), Attributes(attributes));
    });
  }

  static void OnEnd(void* data, const char* name) {
    Handle(data, [&](XmlParser& self) {
      --self.depth_;
      self.listener_.End(LocalName(name));
    });
  }

  static void OnText(void* data, const char* text, int size) {
    Handle(data, [&](XmlParser& self) { self.listener_.Text({text, static_cast<size_t>(size)}); });
  }

  // The format forbids them, and so no entity is ever expanded.
  static void OnDoctype(void* data, const char* /*name*/, const char* /*system*/,
                        const char* /*public_id*/, int /*has_subset*/) {
    Handle(data, [](XmlParser& self) { throw self.Damaged("a document type is declared"); });
  }

  const Package& package_;
  const std::string& part_;
  XmlListener& listener_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  Failure failure_;
  int depth_ = 0;
};

}  // namespace

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (LocalName(pair[0]) == name) return pair[1];
  }
  return {};
}

struct Package::Archive {
  static size_t Read(void* data, mz_uint64 offset, void* out, size_t size) {
    Archive& self = *static_cast<Archive*>(data);
    if (offset > self.file.Size() || size > self.file.Size() - offset) return 0;
    const auto read = [&] { self.file.ReadAt(offset, {static_cast<char*>(out), size}); };
    return self.failure.Try(read) ? size : 0;
  }

  const char* LastError() { return mz_zip_get_error_string(mz_zip_get_last_error(&zip)); }

  const storage::InputFile& file;
  mz_zip_archive zip{};
  Failure failure;
};

Package::Package(const storage::InputFile& file, std::function<void()> check_cancelled)
    : file_(file),
      check_cancelled_(std::move(check_cancelled)),
      archive_(std::make_unique<Archive>(Archive{file})) {
  archive_->zip.m_pRead = Archive::Read;
  archive_->zip.m_pIO_opaque = archive_.get();
  if (mz_zip_reader_init(&archive_->zip, file.Size(), 0) == MZ_FALSE) {
    archive_->failure.Rethrow();
    throw Damaged(fmt::format("its zip archive is cut off or broken ({})", archive_->LastError()));
  }
}

Package::~Package() {
  mz_zip_reader_end(&archive_->zip);
}

bool Package::Has(const std::string& part) const {
  return mz_zip_reader_locate_file(&archive_->zip, part.c_str(), nullptr, 0) >= 0;
}

void Package::Parse(const std::string& part, XmlListener& listener) const {
  // The library stops a part at the size that it declares.
  mz_zip_archive_file_stat entry{};
  const int index = mz_zip_reader_locate_file(&archive_->zip, part.c_str(), nullptr, 0);
  if (index >= 0) mz_zip_reader_file_stat(&archive_->zip, index, &entry);
  if (entry.m_uncomp_size > Room(limits::kWorkbookPartBytes)) throw TooLarge();

  XmlParser parser(*this, part, listener);
  auto feed = [&](std::string_view bytes) {
    return archive_->failure.Try([&] {
      if (check_cancelled_) check_cancelled_();
      parser.Feed(bytes, false);
    });
  };
  const auto on_bytes = [](void* data, mz_uint64 /*at*/, const void* bytes, size_t size) -> size_t {
    const std::string_view piece(static_cast<const char*>(bytes), size);
    return (*static_cast<decltype(feed)*>(data))(piece) ? size : 0;
  };
  const mz_bool is_whole =
      mz_zip_reader_extract_file_to_callback(&archive_->zip, part.c_str(), on_bytes, &feed, 0);
  archive_->failure.Rethrow();
  if (is_whole == MZ_FALSE) throw Damaged(fmt::format("{}: {}", part, archive_->LastError()));
  parser.Feed("", true);
}

void Package::ForEachElement(
    const std::string& part,
    const std::function<void(std::string_view, const Attributes&)>& visit) const {
  struct Visitor : XmlListener {
    void Start(std::string_view name, const Attributes& attributes) override {
      (*visit)(name, attributes);
    }
    const std::function<void(std::string_view, const Attributes&)>* visit = nullptr;
  } visitor;
  visitor.visit = &visit;
  Parse(part, visitor);
}

Error Package::Damaged(std::string_view how) const {
  return {ErrorKind::kInvalidData, "'{}' is not a sound workbook: {}. Fetch or save it again",
          Path(), how};
}

uint64_t Package::Room(uint64_t most) const {
  return std::min(
      most, limits::kFreelyUnpackedBytes + (file_.Size() * limits::kWorkbookCompressionRatio));
}

Error Package::TooLarge() const {
  return {ErrorKind::kLimit,
          "'{}' has a sheet of over {} GiB as text, {} GiB as XML, or {} times the file's size. "
          "Save the sheet as CSV",
          Path(),
          limits::kSheetBytes >> 30,
          limits::kWorkbookPartBytes >> 30,
          limits::kWorkbookCompressionRatio};
}

std::optional<uint32_t> WholeNumber(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace lakelet::workbook
