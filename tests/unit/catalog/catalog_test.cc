#include "catalog/catalog.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "catalog/sqlite.h"
#include "support/temp_folder.h"
#include "support/throws.h"

namespace lakelet::catalog {
namespace {

using std::filesystem::exists;
using test::FailsWith;

TEST(Catalog, PurgeDeletesOnlyTheFilesOfExpiredManagedTables) {
  const test::TempFolder home;
  Catalog catalog(home.Path());
  const Entry managed = catalog.NewEntry({"main", "default", "m"}, Kind::kManagedTable);
  Entry external = catalog.NewEntry({"main", "default", "e"}, Kind::kExternalTable);
  external.location = home.Path() + "/elsewhere";
  const std::string ours = home.Write("tables/" + managed.id + "/p=1/data", "rows");
  const std::string theirs = home.Write("elsewhere/data", "rows");
  std::filesystem::create_directory_symlink(external.location, managed.location + "/link");
  for (const Entry& entry : {managed, external}) {
    ASSERT_TRUE(catalog.Create(entry));
    catalog.Drop(entry.name, /*cascade=*/false);
  }
  catalog.Purge(1);
  EXPECT_TRUE(exists(ours));
  catalog.Purge(INT64_MAX);
  EXPECT_FALSE(exists(managed.location));
  EXPECT_TRUE(exists(theirs));
  EXPECT_THAT([&] { catalog.Undrop(managed.name); }, FailsWith("No table named"));
}

TEST(Catalog, RefusesANewerFormat) {
  const test::TempFolder home;
  Catalog(home.Path()).CreateHome();
  Sqlite(home.Path() + "/catalog.sqlite").Run("PRAGMA user_version = 2");
  EXPECT_THAT([&] { Catalog(home.Path()).List({}); }, FailsWith("format version 2"));
}

}  // namespace
}  // namespace lakelet::catalog
