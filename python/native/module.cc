// The module `lakelet._native`, whose types are in `_native.pyi`.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bridge.h"
#include "rows.h"
#include "table/error.h"
#include "table/workspace.h"
#include "values.h"

namespace lakelet::python {
namespace {

// What a verb answered. Its rows can be taken once, in either form.
struct Reply {
  nb::list Objects() {
    nb::list rows;
    for (engine::PackedBatch& batch : reply.batches) {
      if (!batch.empty()) AddDicts(std::exchange(batch, {}), reply.columns, rows);
    }
    return rows;
  }

  nb::list Values() {
    nb::list values;
    for (engine::PackedBatch& batch : reply.batches) AddValues(std::exchange(batch, {}), values);
    return values;
  }

  table::Reply reply;
  nb::object value;
};

class Workspace {
 public:
  Workspace(nb::handle options, std::string downloader)
      : workspace_(new table::Workspace(DatumOf(options),
                                        {table::Spelling::kSnakeCase, std::move(downloader)}),
                   DestroyWithoutGil<table::Workspace>) {}

  std::string Declare(const std::string& name) const { return workspace_->Declare(name); }

  // Takes `rows` out of the arguments, if it can pack them.
  Reply Call(const std::string& verb, std::string table, const nb::dict& arguments, size_t width,
             const std::optional<nb::capsule>& frame) const {
    table::Request request{.verb = verb, .table = std::move(table), .terminal_width = width};
    try {
      if (arguments.contains("rows")) request.rows = PackDicts(arguments["rows"]);
      if (request.rows) nb::del(arguments["rows"]);
      request.arguments = DatumOf(arguments);
    } catch (const Error& error) {
      throw table::TableError(error, verb + "(): " + error.what());
    }
    Stream in = frame ? StreamOf(*frame) : nullptr;
    Stream out;
    if (in) {
      request.create_view = [&](engine::Session& session, const std::string& name) {
        engine::CreateArrowView(session, name, *in);
      };
    }
    request.take_result = [&](engine::Result result) { out = StreamOf(std::move(result)); };
    table::Reply reply;
    RunInterruptibly([&] { reply = workspace_->Call(std::move(request)); },
                     [&] { workspace_->Interrupt(); });
    nb::object value = out ? nb::object(CapsuleOf(std::move(out))) : ObjectOf(reply.value);
    return {std::move(reply), std::move(value)};
  }

  void Abandon() const {
    const nb::gil_scoped_release released;
    workspace_->Abandon();
  }

 private:
  std::shared_ptr<table::Workspace> workspace_;
};

void Translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception = nb::module_::import_("lakelet.errors")
                                     .attr("error_for")(std::string(table::CodeOf(error)),
                                                        ObjectOf({std::string(error.what())}));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

}  // namespace
}  // namespace lakelet::python

NB_MODULE(_native, module) {
  using namespace lakelet::python;  // NOLINT(google-build-using-namespace)
  using nb::arg;
  ImportValueTypes();
  nb::set_leak_warnings(false);
  nb::register_exception_translator(Translate);
  nb::class_<Reply>(module, "Reply")
      .def_ro("value", &Reply::value)
      .def_prop_ro("printed", [](const Reply& own) { return own.reply.printed; })
      .def_prop_ro("notices", [](const Reply& own) { return own.reply.notices; })
      .def("objects", &Reply::Objects)
      .def("values", &Reply::Values);
  nb::class_<Workspace>(module, "Workspace")
      .def(nb::init<nb::handle, std::string>())
      .def("declare", &Workspace::Declare)
      .def("call", &Workspace::Call, arg(), arg(), arg(), arg(), arg().none())
      .def("abandon", &Workspace::Abandon);
  module.def("unsupported_methods", lakelet::table::UnsupportedVerbs);
  module.attr("VERSION") = LAKELET_VERSION;
  AddConnection(module);
  AddFileOperations(module);
}
