// An input is the parts of a workbook, with a form feed after each, which are packed and read.

#include <miniz.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "../../unit/support/temp_folder.h"
#include "base/error.h"
#include "workbook/sheet.h"

namespace lakelet::workbook {
namespace {

constexpr std::array kParts = {"_rels/.rels", "_rels/book.rels", "book",
                               "styles",      "strings",         "sheet"};

std::string Pack(std::string_view input) {
  mz_zip_archive zip{};
  mz_zip_writer_init_heap(&zip, 0, 0);
  for (const char* name : kParts) {
    const std::string_view part = input.substr(0, input.find('\f'));
    mz_zip_writer_add_mem(&zip, name, part.data(), part.size(), MZ_NO_COMPRESSION);
    input.remove_prefix(std::min(input.size(), part.size() + 1));
  }
  void* bytes = nullptr;
  size_t size = 0;
  mz_zip_writer_finalize_heap_archive(&zip, &bytes, &size);
  std::string packed(static_cast<const char*>(bytes), size);
  mz_free(bytes);
  mz_zip_writer_end(&zip);
  return packed;
}

void Run(std::string_view input) {
  static const test::TempFolder kFolder;
  try {
    const Sheet sheet =
        ReadSheet(*storage::LocalStorage().Open(kFolder.Write("input", Pack(input))), {}, 1, {});
    if (!std::ranges::is_sorted(sheet.row_starts) || sheet.row_starts.empty() != sheet.text.empty())
      std::abort();
  } catch (const Error&) {
    // A refusal is a right answer. Any other exception ends the run.
  }
}

}  // namespace
}  // namespace lakelet::workbook

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lakelet::workbook::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
