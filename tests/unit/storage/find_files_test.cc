#include "storage/find_files.h"

#include <gmock/gmock.h>

#include "support/temp_folder.h"

namespace lakelet::storage {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class FindFilesTest : public testing::Test {
 protected:
  FindFilesTest() {
    for (const char* name : {"b.pq", "a.pq", "[a].pq", ".c.pq", "notes", "in/d.pq", "_log/e.pq"}) {
      folder_.Write(name, "");
    }
  }

  // Paths within the folder, or errors.
  std::vector<std::string> Find(std::vector<std::string> patterns) const {
    for (std::string& pattern : patterns) pattern.insert(0, folder_.Path() + '/');
    std::vector<std::string> names;
    for (const auto& [path, error] :
         FindFiles(patterns, [](std::string_view name) { return name.ends_with(".pq"); })) {
      names.push_back(error.empty() ? path.substr(folder_.Path().size() + 1) : error);
    }
    return names;
  }

  test::TempFolder folder_;
};

TEST_F(FindFilesTest, TakesAFoldersDataFiles) {
  EXPECT_THAT(Find({""}), ElementsAre("[a].pq", "a.pq", "b.pq", "in/d.pq"));
}

TEST_F(FindFilesTest, ExpandsGlobsAndNamesEachFileOnce) {
  EXPECT_THAT(Find({"b.pq", "?.pq", "*/d*"}), ElementsAre("b.pq", "a.pq", "in/d.pq"));
  EXPECT_THAT(Find({"**/[ade].pq"}), ElementsAre("_log/e.pq", "a.pq", "in/d.pq"));
}

TEST_F(FindFilesTest, PrefersANameThatExistsToAGlob) {
  EXPECT_THAT(Find({"[a].pq"}), ElementsAre("[a].pq"));
  EXPECT_THAT(Find({EscapeGlob("[a]") + ".*"}), ElementsAre("[a].pq"));
}

TEST_F(FindFilesTest, SaysWhichPatternGaveNothing) {
  EXPECT_THAT(Find({"*.csv", "a.pq"}), ElementsAre(StartsWith("No file matches"), "a.pq"));
}

TEST_F(FindFilesTest, SurvivesALinkToAFolderAbove) {
  std::filesystem::create_directory_symlink(folder_.Path(), folder_.Path() + "/in/up");
  EXPECT_THAT(Find({"**/d.pq"}), ElementsAre("in/d.pq"));
  EXPECT_EQ(Find({""}).size(), 4);
}

}  // namespace
}  // namespace lakelet::storage
