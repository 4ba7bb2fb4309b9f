#include "table/workspace.h"

#include <array>
#include <chrono>
#include <filesystem>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "operations/file_functions.h"
#include "operations/file_host.h"
#include "render/escape.h"
#include "table/call.h"

namespace lakelet::table {
namespace {

const Verbs& AllVerbs() {
  // Never destroyed, since a call may be running on another thread when the process exits.
  static const Verbs& all = *[] {
    auto* verbs = new Verbs();
    for (const auto add :
         {AddArrayVerbs, AddCacheVerbs, AddChartVerbs, AddColumnVerbs, AddDatabaseVerbs,
          AddFuzzyVerbs, AddLoadVerbs, AddPrintVerbs, AddReadVerbs, AddRowVerbs, AddShapeVerbs,
          AddStatisticVerbs, AddTextVerbs, AddUnsupportedVerbs, AddWindowVerbs, AddWriteVerbs}) {
      add(*verbs);
    }
    return verbs;
  }();
  return all;
}

// The engine advises options of `read_csv`, which have other names here.
std::string InOwnTerms(std::string message, const Arguments& arguments) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kOptions = {{
      {"null_padding=true", "nullPadding"},
      {"ignore_errors=true", "ignoreErrors"},
      {"union_by_name=true", "unifyColumns"},
      {"all_varchar=true", "allText"},
  }};
  for (const auto& [theirs, ours] : kOptions) {
    if (const size_t at = message.find(theirs); at != std::string::npos) {
      message.replace(at, theirs.size(), "the option " + arguments.Spell(ours));
    }
  }
  return message;
}

TableError Explained(const Error& error, const std::string& verb, const Arguments& arguments) {
  const auto* ours = dynamic_cast<const TableError*>(&error);
  std::string calls = verb + "()";
  if (ours != nullptr && !ours->call.empty() && ours->call != verb) {
    calls = fmt::format("{}(), which ran for {}", ours->call, calls);
  }
  const bool is_users_sql = Unspelled(verb) == "customquery";
  const std::string message =
      is_users_sql ? error.what() : InOwnTerms(WithoutSql(error), arguments);
  return {error, render::Printable(calls + ": " + message)};
}

struct Running {
  Running(const engine::DatabaseOptions& options, engine::SessionOptions session_options)
      : database(options), session(database, std::move(session_options)), planner(session) {
    operations::AddFileFunctions(database);
  }

  engine::Database database;
  engine::Session session;
  Planner planner;
  std::optional<Tables> tables;
};

}  // namespace

struct Workspace::Impl {
  void Start() {
    const auto notify = [this](std::string_view notice) {
      notices.push_back(render::Printable(InOwnTerms(std::string(notice), options)));
    };
    auto started = std::make_unique<Running>(
        settings.engine, engine::SessionOptions{.on_notice = operations::WithoutRepeats(notify)});
    settings.engine = started->database.Options();
    Planner& planner = started->planner;
    if (debug) planner.on_sql = notify;
    planner.Execute("SET TimeZone = 'UTC'");
    if (!file_cache) planner.Execute("SET enable_external_file_cache = false");
    if (file.empty()) {
      started->tables.emplace(planner, "memory");
    } else {
      if (overwrite) {
        for (const char* end : {"", ".wal"}) storage::LocalStorage().Delete(file + end);
      }
      storage::LocalStorage().CreateFolders(std::filesystem::absolute(file).parent_path());
      planner.Execute(fmt::format("ATTACH {} AS lakelet_file (TYPE duckdb)", Quote(file)));
      started->tables.emplace(planner, "lakelet_file").Discover(std::random_device()());
    }
    const std::scoped_lock lock(state_mutex);
    for (const std::string& name : started->tables->AllNames()) declared.insert(Unspelled(name));
    running = std::move(started);
  }

  void Stop() {
    std::unique_ptr<Running> stopped;
    const std::scoped_lock lock(state_mutex);
    stopped = std::move(running);
    is_done = true;
  }

  // If saving fails the database stays open, so that nothing is lost.
  void Done(Reply& reply) {
    if (is_done) return;
    if (!file.empty()) {
      running->tables->PublishAll();
      running->planner.Execute("CHECKPOINT lakelet_file");
    }
    Stop();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (log_duration) reply.printed = fmt::format("\nSimpleDB - Done in {:.3f} s\n", taken.count());
  }

  Settings settings;
  Arguments options;
  std::string file;
  bool overwrite = false;
  bool debug = false;
  bool log_duration = false;
  bool file_cache = true;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  std::mutex call_mutex;
  Names notices;
  bool is_done = false;

  std::mutex state_mutex;  // held only briefly
  std::unique_ptr<Running> running;
  std::set<std::string> declared;
  size_t names_made = 0;
};

Workspace::Workspace(Datum options, Host host) : impl_(std::make_unique<Impl>()) {
  constexpr int64_t kMostThreads = 4096;
  Arguments& given = impl_->options;
  try {
    given = Arguments(std::move(options), host.spelling);
    Settings& settings = impl_->settings;
    settings.host = std::move(host);
    impl_->file = given.Text("file", "");
    if (impl_->file == ":memory:") impl_->file.clear();
    impl_->overwrite = given.Flag("overwrite");
    impl_->log_duration = given.Flag("logDuration");
    impl_->debug = given.Flag("debug");
    impl_->file_cache = given.Flag("duckDbCache", true);
    given.Flag("progressBar");
    settings.rows_to_log = given.OptionalInteger("nbRowsToLog").value_or(settings.rows_to_log);
    settings.characters_to_log = given.OptionalInteger("nbCharactersToLog", 1);
    settings.log_types = given.Flag("types");
    settings.cache_verbose = given.Flag("cacheVerbose");
    settings.engine = {.home = given.Text("home", ""),
                       .threads = static_cast<size_t>(
                           given.OptionalInteger("threads", 1, kMostThreads).value_or(0)),
                       .memory_limit = given.Text("memoryLimit", ""),
                       .temp_dir = given.Text("tempDirectory", "")};
    given.Finish();
    if (!impl_->file.empty()) impl_->Start();
  } catch (const Error& error) {
    throw Explained(error, "SimpleDB", given);
  }
}

Workspace::~Workspace() = default;

std::string Workspace::Declare(const std::string& name) {
  const std::scoped_lock lock(impl_->state_mutex);
  std::string chosen = name;
  while (name.empty() && (chosen.empty() || impl_->declared.contains(chosen))) {
    chosen = fmt::format("table{}", ++impl_->names_made);
  }
  impl_->declared.insert(Unspelled(chosen));
  return chosen;
}

Reply Workspace::Call(Request request) {
  const std::scoped_lock lock(impl_->call_mutex);
  Reply reply;
  try {
    if (impl_->running) impl_->running->planner.interrupted = false;
    if (request.verb == "done") {
      impl_->Done(reply);
      return reply;
    }
    const Verbs::Action& action = AllVerbs().Find(request.verb);
    if (impl_->is_done) throw Error(ErrorKind::kUsage, "The database was closed by done()");
    if (!impl_->running) impl_->Start();
    Running& running = *impl_->running;
    {
      table::Call call{request,
                       Arguments(std::move(request.arguments), impl_->settings.host.spelling),
                       impl_->settings,
                       running.planner,
                       *running.tables,
                       [this] { return Declare(""); },
                       reply};
      action(call);
    }
    running.planner.DropUnused();
    for (const std::string& name : running.tables->AllNames()) Declare(name);
  } catch (const Error& error) {
    throw Explained(error, request.verb, impl_->options);
  } catch (const std::filesystem::filesystem_error& error) {
    throw Explained(SystemError(error.code().value(), "use", error.path1().string()), request.verb,
                    impl_->options);
  }
  for (std::string& notice : std::exchange(impl_->notices, {})) {
    reply.notices.push_back(std::move(notice));
  }
  return reply;
}

void Workspace::Interrupt() {
  const std::scoped_lock lock(impl_->state_mutex);
  if (!impl_->running) return;
  impl_->running->planner.interrupted = true;
  impl_->running->session.Interrupt();
}

void Workspace::Abandon() {
  std::unique_lock lock(impl_->call_mutex, std::defer_lock);
  while (!lock.try_lock()) {
    Interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  impl_->Stop();
}

}  // namespace lakelet::table
