#include "table/sources.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "base/error.h"
#include "operations/file_host.h"
#include "operations/table_name.h"
#include "storage/descriptor.h"
#include "storage/scratch_folder.h"
#include "storage/spool.h"

namespace lakelet::table {
namespace {

namespace fs = std::filesystem;
using storage::FileVersion;
using storage::LocalStorage;

// How much larger rows are than a compressed file of them, roughly.
constexpr uint64_t kCompression = 4;

std::atomic<size_t> held_files;  // by the whole process

// Leaves most descriptors to the program that hosts us.
bool CanHold(size_t files) {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && held_files + files <= limit.rlim_cur / 4;
}

Fingerprint MixFile(Fingerprint so_far, const std::string& path) {
  const FileVersion version = LocalStorage().Examine(path).value_or(FileVersion());
  return Mix(Mix(Mix(so_far, path), version.size), version.modified_ns);
}

class HeldFile {
 public:
  explicit HeldFile(std::string path)
      : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (file_.Number() < 0) throw SystemError(errno, "open", path_);
    version_ = LocalStorage().Examine(Handle());
    ++held_files;
  }
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile() { --held_files; }

  // Its own path while that leads to it, and afterwards a link to the open file. The link's path
  // ends the same, since readers go by the extension and by folders such as `year=2024`.
  const std::string& Path(const std::function<fs::path()>& new_folder) {
    if (LocalStorage().Examine(Handle()) != version_) {
      throw Error(ErrorKind::kIo, "'{}' was changed after it was loaded. Load it again", path_);
    }
    if (link_.empty() && LocalStorage().Examine(path_) == version_) return path_;
    if (!link_.empty()) return link_;
    fs::path link = new_folder();
    for (const fs::path& part : fs::path(path_).relative_path()) {
      if (part != "..") link /= part;
    }
    fs::create_directories(link.parent_path());
    fs::create_symlink(Handle(), link);
    return link_ = link;
  }

 private:
  std::string Handle() const { return fmt::format("/dev/fd/{}", file_.Number()); }

  std::string path_;
  storage::Descriptor file_;
  std::optional<FileVersion> version_;
  std::string link_;
};

class Files final : public Source {
 public:
  explicit Files(FileReading reading) : reading_(std::move(reading)) {
    const Names& paths = reading_.paths;
    if (reading_.labels.empty()) reading_.labels = paths;
    history = Mix(0, reading_.options);
    bool is_packed = reading_.kind == FileKind::kParquet;
    bool can_wait = !reading_.is_temporary && reading_.kind != FileKind::kExcel;
    for (const std::string& path : paths) {
      history = MixFile(history, path);
      is_packed = is_packed || path.ends_with(".gz") || path.ends_with(".zst");
      can_wait = can_wait && !storage::IsPipe(path);
      if (!storage::IsPipe(path)) bytes += LocalStorage().Open(path)->Size();
    }
    // This reader's error says whether the file is truncated or not Parquet.
    if (reading_.kind == FileKind::kParquet) {
      parquet::FooterReader().Read(*LocalStorage().Open(paths[0]));
    }
    if (!can_wait || bytes <= kReadEarlyBytes || !CanHold(paths.size())) {
      work = Work::kAtOnce;
      return;
    }
    for (const std::string& path : paths) files_.push_back(std::make_unique<HeldFile>(path));
    if (is_packed) bytes *= kCompression;
    const bool is_csv = reading_.kind == FileKind::kCsv;
    types_are_guessed = is_csv && !reading_.is_all_text;
    const bool is_slow = reading_.kind == FileKind::kJson || (is_packed && is_csv);
    if (is_slow) work = Work::kStreams;
  }

  std::string Query(engine::Session& /*session*/) override {
    Names paths = reading_.paths;
    for (size_t index = 0; index < files_.size(); ++index) {
      paths[index] = files_[index]->Path([&] {
        if (!links_) links_.emplace(reading_.temp_dir);
        return links_->Path() / std::to_string(index);
      });
    }
    std::string relabel;
    if (reading_.adds_filename && paths != reading_.labels) {
      relabel = fmt::format(" REPLACE ({}[list_position({}, filename)] AS filename)",
                            ListOf(reading_.labels), ListOf(paths));
    }
    for (std::string& path : paths) path = storage::EscapeGlob(path);
    constexpr std::array kReaders = {"read_csv", "read_json", "read_parquet", "read_xlsx"};
    return fmt::format("SELECT *{} FROM {}({}{}{})", relabel,
                       kReaders.at(static_cast<size_t>(reading_.kind)), ListOf(paths),
                       reading_.options, reading_.adds_filename ? ", filename := true" : "");
  }

 private:
  static std::string ListOf(Names texts) {
    for (std::string& text : texts) text = Quote(text);
    return "[" + Commas(texts) + "]";
  }

  FileReading reading_;
  std::vector<std::unique_ptr<HeldFile>> files_;
  std::optional<storage::ScratchFolder> links_;
};

struct DeltaState {
  std::string id;
  std::string by_path;  // which goes on working if the table is renamed or dropped
  uint64_t bytes;
};

DeltaState StateOf(engine::Session& session, const std::string& sql) {
  const auto row =
      session
          .Execute(fmt::format("SELECT id, location, sizeInBytes FROM (DESCRIBE DETAIL {})", sql))
          .ReadAll()
          .at(0);
  return {row[0].value_or(""), "delta." + QuoteName(row[1].value_or("")),
          std::stoull(row[2].value_or("0"))};
}

int64_t NewestVersion(engine::Session& session, const std::string& sql) {
  const auto rows =
      session.Execute(fmt::format("SELECT version FROM (DESCRIBE HISTORY {} LIMIT 1)", sql))
          .ReadAll();
  return std::stoll(rows.at(0).at(0).value_or("0"));
}

class Delta final : public Source {
 public:
  Delta(DeltaState state, int64_t version) : state_(std::move(state)), version_(version) {
    bytes = state_.bytes * kCompression;
    history = Mix(Mix(0, state_.id), version_);
    if (state_.bytes <= kReadEarlyBytes) work = Work::kAtOnce;
  }

  std::string Query(engine::Session& session) override {
    if (StateOf(session, state_.by_path).id != state_.id) {
      throw Error(ErrorKind::kIo, "{} was replaced by another table after it was loaded",
                  state_.by_path);
    }
    return fmt::format("FROM {} AT (VERSION => {})", state_.by_path, version_);
  }

 private:
  DeltaState state_;
  int64_t version_;
};

}  // namespace

std::optional<FileKind> KindOfFile(const std::string& path) {
  const std::string extension = Unspelled(fs::path(path).extension().string());
  if (operations::IsJson(path)) return FileKind::kJson;
  if (extension == ".xlsx" || extension == ".xlsm" || extension == ".xls") return FileKind::kExcel;
  if (operations::IsCsv(path) || extension == ".dsv" || extension == ".psv") return FileKind::kCsv;
  if (extension == ".parquet" || extension == ".parq" || extension == ".pq") {
    return FileKind::kParquet;
  }
  if (path == "/dev/stdin" || storage::IsPipe(path)) return FileKind::kCsv;
  return std::nullopt;
}

Names FindFiles(const std::string& pattern) {
  CheckName(pattern);
  const auto is_data = [](std::string_view name) {
    return !name.ends_with(".txt") && KindOfFile(std::string(name));
  };
  Names paths;
  for (const auto& [path, error] : storage::FindFiles({&pattern, 1}, is_data)) {
    if (!error.empty()) throw Error(ErrorKind::kNotFound, "{}", error);
    paths.push_back(path);
  }
  return paths;
}

Fingerprint FingerprintOfFiles(const std::string& pattern) {
  Fingerprint fingerprint = 0;
  try {
    for (const std::string& path : FindFiles(pattern)) fingerprint = MixFile(fingerprint, path);
  } catch (const Error&) {
    // Having no files is a state like any other.
  }
  return fingerprint;
}

std::unique_ptr<Source> OpenFiles(FileReading reading) {
  return std::make_unique<Files>(std::move(reading));
}

std::string DeltaTableSql(const std::string& table) {
  Names parts = operations::TableParts(table);
  if (parts.size() == 1) parts.insert(parts.begin(), "default");
  if (parts.size() == 2 && parts[0] != "delta") parts.insert(parts.begin(), "main");
  for (std::string& part : parts) part = QuoteName(part);
  return fmt::to_string(fmt::join(parts, "."));
}

Fingerprint FingerprintOfDelta(engine::Session& session, const std::string& table) {
  try {
    return OpenDelta(session, table, std::nullopt)->history;
  } catch (const Error&) {
    return 0;
  }
}

std::unique_ptr<Source> OpenDelta(engine::Session& session, const std::string& table,
                                  std::optional<int64_t> version) {
  DeltaState state = StateOf(session, DeltaTableSql(table));
  if (!version) version = NewestVersion(session, state.by_path);
  return std::make_unique<Delta>(std::move(state), *version);
}

}  // namespace lakelet::table
