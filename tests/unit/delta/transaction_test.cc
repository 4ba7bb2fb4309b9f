#include "delta/transaction.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "support/temp_folder.h"
#include "support/throws.h"

namespace lakelet::delta {
namespace {

using test::FailsWith;

// Every checkpoint is damaged, so a snapshot must come from the commits.
class NoCodec final : public CheckpointCodec {
  void Read(const std::string& path, Actions& /*actions*/) override {
    throw Error(ErrorKind::kInvalidData, "'{}' is damaged", path);
  }
  void Write(const std::string& path, const Actions& /*actions*/) override {
    throw Error(ErrorKind::kIo, "Cannot write '{}'", path);
  }
};

// The local files, but for what becomes of a put.
class FaultyStorage final : public storage::Storage {
 public:
  std::function<bool(const std::function<bool()>& put)> fault;

  bool PutIfAbsent(const std::string& path, std::string_view bytes) override {
    const auto put = [&] { return local_.PutIfAbsent(path, bytes); };
    return fault ? fault(put) : put();
  }
  std::unique_ptr<storage::InputFile> Open(const std::string& path) override {
    return local_.Open(path);
  }
  std::optional<storage::FileVersion> Examine(const std::string& path) override {
    return local_.Examine(path);
  }
  std::vector<storage::FolderEntry> List(const std::string& folder) override {
    return local_.List(folder);
  }
  std::vector<std::string> CreateFolders(const std::string& folder) override {
    return local_.CreateFolders(folder);
  }
  std::unique_ptr<storage::OutputFile> CreateStream(const std::string& path) override {
    return local_.CreateStream(path);
  }
  void Rename(const std::string& from, const std::string& to) override { local_.Rename(from, to); }
  void Sync(std::span<const std::string> paths) override { local_.Sync(paths); }
  bool Delete(const std::string& path) override { return local_.Delete(path); }

 private:
  Storage& local_ = storage::LocalStorage();
};

class TransactionTest : public testing::Test {
 protected:
  void Create(const StringMap& properties = {}) {
    Definition table = Definition::Empty();
    table.schema.fields = {PlainField("n", {TypeId::kLong}), PlainField("p", {TypeId::kString})};
    table.metadata.partition_columns = {"p"};
    for (const auto& [name, value] : properties) table.SetProperty(name, value);
    table.Settle(nullptr);
    Transaction create(table_, nullptr);
    create.SetDefinition(table);
    AddFile(create, "a");
    create.Commit({"CREATE TABLE"});
  }

  void AddFile(Transaction& transaction, const std::string& partition) {
    const std::string name = std::to_string(++files_);
    storage_.Create(transaction.NewFile(name), "rows");
    transaction.Add(
        {.path = name, .partition_values = {{"p", partition}}, .stats = R"({"numRecords":10})"});
  }

  int64_t Append(const std::string& partition) {
    Transaction append(table_, table_->Latest());
    AddFile(append, partition);
    return append.Commit({"WRITE"});
  }

  // Reads the partition `a`, and removes its first file.
  std::unique_ptr<Transaction> BeginDelete() {
    auto removal = std::make_unique<Transaction>(table_, table_->Latest());
    removal->MarkRead({Predicate::Kind::kEqual, {"p"}, "a"});
    removal->Remove(*table_->Latest()->files.front());
    return removal;
  }

  SnapshotPtr Reopen() { return Table(storage_, codec_, root_.Path()).Latest(); }

  test::TempFolder root_;
  FaultyStorage storage_;
  NoCodec codec_;
  std::shared_ptr<Table> table_ = std::make_shared<Table>(storage_, codec_, root_.Path());
  int files_ = 0;
};

TEST_F(TransactionTest, ALostRaceTakesTheNextVersionAndNewRowIds) {
  Create({{"delta.enableRowTracking", "true"}});
  Transaction slow(table_, table_->Latest());
  AddFile(slow, "a");
  Append("a");
  EXPECT_EQ(slow.Commit({"WRITE"}), 2);
  EXPECT_EQ(Reopen()->files.back()->base_row_id, 20);
}

TEST_F(TransactionTest, OnlyAnAppendToWhatWasReadConflicts) {
  Create();
  const auto removal = BeginDelete();
  Append("b");
  Append("a");
  EXPECT_THAT([&] { removal->Commit({"DELETE"}); }, FailsWith("DELTA_CONCURRENT_APPEND"));
  EXPECT_THAT([&] { removal->Commit({"DELETE"}); }, FailsWith("in version 2"));
}

TEST_F(TransactionTest, WriteSerializableLetsABlindAppendPass) {
  Create({{"delta.isolationLevel", "WriteSerializable"}});
  const auto removal = BeginDelete();
  Append("a");
  EXPECT_EQ(removal->Commit({"DELETE"}), 2);
}

TEST_F(TransactionTest, TheSecondOfTwoOverwritesFailsAndLeavesNothing) {
  Create();
  auto second = BeginDelete();
  AddFile(*second, "a");
  BeginDelete()->Commit({"WRITE"});
  EXPECT_THAT([&] { second->Commit({"WRITE"}); }, FailsWith("DELTA_CONCURRENT_DELETE_READ"));
  second.reset();
  EXPECT_FALSE(storage_.Examine(root_.Path() + "/2"));
}

TEST_F(TransactionTest, ACommitThatLooksLostIsNotRepeated) {
  Create();
  storage_.fault = [](const auto& put) { return !put(); };
  EXPECT_EQ(Append("a"), 1);
  storage_.fault = [](const auto& put) -> bool {
    throw Error(ErrorKind::kIo, "Timed out {}", put());
  };
  EXPECT_THAT([&] { Append("a"); }, FailsWith("Version 2 was committed"));
  EXPECT_EQ(Reopen()->files.size(), 3);
  EXPECT_TRUE(storage_.Examine(root_.Path() + "/3"));
}

TEST_F(TransactionTest, AStoreWithoutPutIfAbsentGetsNoCommit) {
  Create();
  storage_.fault = [](const auto& /*put*/) -> bool {
    throw Error(ErrorKind::kIo, "No hard links");
  };
  EXPECT_THAT([&] { Append("a"); }, FailsWith("No hard links"));
  EXPECT_EQ(Reopen()->version, 0);
  EXPECT_FALSE(storage_.Examine(root_.Path() + "/2"));
}

TEST_F(TransactionTest, StrayFilesAndBadCheckpointsDoNotHideTheTable) {
  Create();
  for (int i = 0; i < 10; ++i) Append("a");
  root_.Write("_delta_log/_last_checkpoint", R"({"version":99,"size":1})");
  root_.Write("_delta_log/00000000000000000011.json.tmp", "{");
  root_.Write("_delta_log/00000000000000000005.checkpoint.parquet", "");
  root_.Write("_delta_log/00000000000000000012.checkpoint.0000000001.0000000002.parquet", "");
  EXPECT_EQ(Reopen()->files.size(), 11);
  EXPECT_EQ(table_->At(3)->files.size(), 4);

  root_.Write("_delta_log/00000000000000000011.json", R"({"add":{"pa)");
  EXPECT_THAT([&] { Reopen(); }, FailsWith("00000000000000000011.json"));
}

TEST_F(TransactionTest, ATableMadeAnewIsNotTakenForTheOldOne) {
  Create();
  Append("a");
  const std::string old_id = table_->Latest()->definition->metadata.id;
  std::filesystem::remove_all(root_.Path() + "/_delta_log");
  Create();
  EXPECT_NE(table_->Latest()->definition->metadata.id, old_id);
}

}  // namespace
}  // namespace lakelet::delta
