// SQL and its results, for `lakelet.connect`.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "base/error.h"
#include "bridge.h"
#include "engine/detach.h"
#include "engine/store.h"
#include "operations/file_functions.h"
#include "render/escape.h"
#include "rows.h"
#include "values.h"

namespace lakelet::python {
namespace {

using engine::Datum;

struct Outcome {
  std::optional<engine::Result> result;
  std::exception_ptr failure;  // met while its rows were read ahead
  bool is_whole = false;       // the result has all its few rows, and no other thread will touch it
};

// A session, which threads use by turns.
class Engine {
 public:
  Engine(const engine::DatabaseOptions& options, engine::Dialect dialect) {
    const engine::Database database(options);
    operations::AddFileFunctions(database);
    const auto notify = [this](std::string_view notice) {
      const std::scoped_lock lock(state_mutex_);
      notices_.push_back(render::Printable(notice));
    };
    session_.emplace(database, engine::SessionOptions{.dialect = dialect, .on_notice = notify});
  }

  void Use(const std::function<void(engine::Session&)>& work,
           const std::function<void()>& meanwhile = {}) {
    RunInterruptibly(
        [&] {
          const std::scoped_lock lock(turn_mutex_);
          if (!session_) throw Error(ErrorKind::kUsage, "The connection is closed");
          work(*session_);
        },
        [&] { Interrupt(); }, meanwhile);
  }

  // For a new statement. Any rows of the last one that are still wanted are read ahead.
  std::shared_ptr<Outcome> Run(const std::function<void(engine::Session&, Outcome&)>& work) {
    auto outcome = std::make_shared<Outcome>();
    Use([&](engine::Session& session) {
      if (last_ && last_.use_count() > 1 && last_->result) {
        try {
          last_->result = Detach(*last_->result);
        } catch (const Error&) {
          last_->failure = std::current_exception();
        }
      }
      last_ = outcome;
      work(session, *outcome);
      if (outcome->is_whole) last_ = nullptr;
    });
    return outcome;
  }

  void Interrupt() {
    const std::scoped_lock lock(state_mutex_);
    if (session_) session_->Interrupt();
  }

  void Close() {
    const nb::gil_scoped_release released;
    Interrupt();
    const std::scoped_lock turn(turn_mutex_);
    if (last_) last_->result.reset();
    std::optional<engine::Session> closing;
    const std::scoped_lock lock(state_mutex_);
    closing.swap(session_);
  }

  std::vector<std::string> TakeNotices() {
    const std::scoped_lock lock(state_mutex_);
    return std::exchange(notices_, {});
  }

 private:
  std::mutex turn_mutex_;
  std::mutex state_mutex_;  // held only briefly
  std::vector<std::string> notices_;
  std::optional<engine::Session> session_;
  std::shared_ptr<Outcome> last_;
};

class Rows {
 public:
  Rows(std::shared_ptr<Engine> engine, std::shared_ptr<Outcome> outcome)
      : engine_(std::move(engine)), outcome_(std::move(outcome)) {}

  // Some rows, or none after the last. The next are read while these become objects.
  nb::list Fetch() {
    engine::PackedBatch batch = std::exchange(ahead_, {});
    if (batch.empty()) Use([&](engine::Result& result) { batch = ReadPacked(result); });
    nb::list rows;
    if (batch.empty()) return rows;
    engine::PackedBatch next;
    Use([&](engine::Result& result) { next = ReadPacked(result); },
        [&] { AddTuples(batch, rows); });
    ahead_ = std::move(next);
    return rows;
  }

  nb::capsule Arrow() {
    Stream stream;
    Use([&](engine::Result& /*result*/) {
      stream = StreamOf(*std::exchange(outcome_->result, std::nullopt));
    });
    return CapsuleOf(std::move(stream));
  }

  std::vector<std::pair<std::string, std::string>> columns;
  std::optional<uint64_t> changed_rows;

 private:
  // After a failure some rows may be lost, so every later use fails too.
  void Use(const std::function<void(engine::Result&)>& work,
           const std::function<void()>& meanwhile = {}) {
    if (has_failed_)
      throw Error(ErrorKind::kUsage, "Reading these rows failed. Run the query again");
    const auto use = [&] {
      if (outcome_->failure) std::rethrow_exception(outcome_->failure);
      if (!outcome_->result)
        throw Error(ErrorKind::kUsage, "These rows have been read. Run the query again");
      work(*outcome_->result);
    };
    try {
      if (!outcome_->is_whole) return engine_->Use([&](engine::Session&) { use(); }, meanwhile);
      use();
      if (meanwhile) meanwhile();
    } catch (...) {
      has_failed_ = true;
      throw;
    }
  }

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Outcome> outcome_;
  engine::PackedBatch ahead_;
  bool has_failed_ = false;
};

// Backticks quote a name in both dialects.
std::string Backticked(const std::string& name) {
  std::string quoted = "`";
  for (const char byte : name) quoted.append(byte == '`' ? 2 : 1, byte);
  return quoted + '`';
}

class Connection {
 public:
  Connection(std::string home, size_t threads, std::string memory_limit, std::string temp_dir,
             bool databricks)
      : engine_(new Engine({std::move(home), threads, std::move(memory_limit), std::move(temp_dir)},
                           databricks ? engine::Dialect::kDatabricks : engine::Dialect::kDuckDb),
                DestroyWithoutGil<Engine>) {}

  // Of several statements, gives the result of the last.
  Rows Execute(const std::string& sql, nb::handle given) const {
    const Datum values = DatumOf(given);
    const std::vector<engine::Parameter> parameters = ParametersOf(values);
    std::vector<render::Column> columns;
    std::optional<uint64_t> changed_rows;
    Rows rows(engine_, engine_->Run([&](engine::Session& session, Outcome& outcome) {
      try {
        outcome.result = session.Execute(sql, parameters);
      } catch (const Error& error) {
        if (!parameters.empty() ||
            !std::string_view(error.what()).starts_with("Expected one statement"))
          throw;
        session.ExecuteScript(sql,
                              [&](engine::Result& result) { outcome.result = Detach(result); });
      }
      if (!outcome.result) return;
      outcome.is_whole = ReadAhead(*outcome.result);
      columns = outcome.result->Columns();
      changed_rows = outcome.result->ChangedRows();
    }));
    for (const render::Column& column : columns)
      rows.columns.emplace_back(column.name, column.type);
    rows.changed_rows = changed_rows;
    return rows;
  }

  // Gives nothing, and leaves `sets` unread, unless the statement only inserts its parameters.
  std::optional<uint64_t> InsertMany(const std::string& sql, nb::handle sets) const {
    bool inserts = false;
    engine_->Run([&](engine::Session& session, Outcome& /*outcome*/) {
      inserts = InsertsParameters(session, sql);
    });
    if (!inserts) return std::nullopt;
    const engine::PackedRows rows = PackParameters(sets);
    uint64_t inserted = 0;
    if (rows.columns.empty()) return inserted;
    engine_->Run([&](engine::Session& session, Outcome& /*outcome*/) {
      inserted = InsertEach(session, sql, rows);
    });
    return inserted;
  }

  nb::capsule Arrow(const std::string& sql, nb::handle given, bool prefers_views) const {
    const Datum values = DatumOf(given);
    Stream stream(new ArrowArrayStream());
    engine_->Run([&](engine::Session& session, Outcome& /*outcome*/) {
      QueryToArrow(session, sql, ParametersOf(values), *stream, prefers_views);
    });
    return CapsuleOf(std::move(stream));
  }

  void Register(const std::string& name, const nb::capsule& frame) const {
    const Stream stream = StreamOf(frame);
    engine_->Run([&](engine::Session& session, Outcome& /*outcome*/) {
      CreateArrowView(session, name, *stream);
    });
  }

  void Unregister(const std::string& name) const {
    engine_->Run([&](engine::Session& session, Outcome& /*outcome*/) {
      session.Execute("DROP VIEW IF EXISTS temp.main." + Backticked(name));
    });
  }

  Engine& Get() const { return *engine_; }

 private:
  std::shared_ptr<Engine> engine_;
};

}  // namespace

void AddConnection(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def_ro("columns", &Rows::columns)
      .def_ro("changed_rows", &Rows::changed_rows)
      .def("fetch", &Rows::Fetch)
      .def("arrow", &Rows::Arrow);
  nb::class_<Connection>(module, "Connection")
      .def(nb::init<std::string, size_t, std::string, std::string, bool>())
      .def("execute", &Connection::Execute, nb::arg(), nb::arg().none())
      .def("insert_many", &Connection::InsertMany)
      .def("arrow", &Connection::Arrow, nb::arg(), nb::arg().none(), nb::arg())
      .def("register", &Connection::Register)
      .def("unregister", &Connection::Unregister)
      .def("interrupt", [](const Connection& connection) { connection.Get().Interrupt(); })
      .def("close", [](const Connection& connection) { connection.Get().Close(); })
      .def("take_notices",
           [](const Connection& connection) { return connection.Get().TakeNotices(); });
}

}  // namespace lakelet::python
