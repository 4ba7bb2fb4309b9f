#include <gmock/gmock.h>

#include "storage/storage.h"
#include "support/temp_folder.h"
#include "support/throws.h"

namespace lakelet::storage {
namespace {

using test::FailsWith;

TEST(LocalStorage, ReadsAFileWhoseNameWasDeleted) {
  const test::TempFolder folder;
  const auto file = LocalStorage().Open(folder.Write("a", "hello"));
  std::filesystem::remove(file->Path());
  std::string bytes(3, ' ');
  file->ReadAt(2, bytes);
  EXPECT_EQ(bytes, "llo");
}

TEST(LocalStorage, ReportsAFileThatShrinks) {
  const test::TempFolder folder;
  const auto file = LocalStorage().Open(folder.Write("a", "hello"));
  folder.Write("a", "he");
  std::string bytes(5, ' ');
  EXPECT_THAT([&] { file->ReadAt(0, bytes); }, FailsWith("changed while it was being read"));
  EXPECT_THAT([&] { file->CheckUnchanged(); }, FailsWith("changed while it was being read"));
}

TEST(LocalStorage, NamesWhatItCannotOpen) {
  const test::TempFolder folder;
  EXPECT_THAT([&] { LocalStorage().Open(folder.Path() + "/none"); }, FailsWith("/none': No such"));
  EXPECT_THAT([&] { LocalStorage().Open(folder.Path()); }, FailsWith("it is a folder"));
}

}  // namespace
}  // namespace lakelet::storage
