// The Node-API module, whose types are in native.ts.

#include <napi.h>

#include <memory>
#include <utility>

#include "rows.h"
#include "table/error.h"
#include "table/workspace.h"
#include "values.h"

namespace lakelet::node {
namespace {

using Shared = std::shared_ptr<table::Workspace>;
using Opened = std::vector<std::weak_ptr<table::Workspace>>;

// Its class is chosen in TypeScript, by the code.
Napi::Error ErrorFor(Napi::Env env, std::string_view code, const std::string& message) {
  Napi::Error error = Napi::Error::New(env, message);
  error.Set("code", std::string(code));
  return error;
}

// For what runs on the event loop. `method` begins the message, unless the work does that itself.
template <class Work>
Napi::Value Guarded(Napi::Env env, const std::string& method, Work work) {
  try {
    return work();
  } catch (const Napi::Error&) {
    throw;
  } catch (const std::exception& error) {
    const bool is_named = std::string_view(error.what()).starts_with(method + "(");
    throw ErrorFor(env, table::CodeOf(error), (is_named ? "" : method + "(): ") + error.what());
  }
}

Napi::Value ArrayOf(Napi::Env env, const table::Names& texts) {
  engine::Datum::List list;
  for (const std::string& text : texts) list.push_back({text});
  return ValueOf(env, {std::move(list)});
}

class CallWorker final : public Napi::AsyncWorker {
 public:
  CallWorker(Napi::Env env, Shared workspace, table::Request request)
      : AsyncWorker(env),
        deferred_(env),
        workspace_(std::move(workspace)),
        request_(std::move(request)) {}

  Napi::Promise Promise() const { return deferred_.Promise(); }

 private:
  void Execute() override {
    try {
      reply_ = workspace_->Call(std::move(request_));
      for (engine::PackedBatch& batch : reply_.batches) {
        for (const auto& column : std::exchange(batch, {})) flat_.emplace_back(column);
      }
    } catch (const std::exception& error) {
      code_ = table::CodeOf(error);
      message_ = error.what();
    }
  }

  void OnOK() override {
    const Napi::Env env = Env();
    if (!code_.empty()) return deferred_.Reject(ErrorFor(env, code_, message_).Value());
    try {
      auto flat = Napi::Array::New(env, flat_.size());
      for (uint32_t index = 0; index < flat_.size(); ++index) {
        const Napi::HandleScope scope(env);
        flat.Set(index, FlatColumn(std::move(flat_[index])).ToObject(env));
      }
      auto reply = Napi::Object::New(env);
      reply.Set("value", ValueOf(env, reply_.value));
      reply.Set("columns", ArrayOf(env, reply_.columns));
      reply.Set("flat", flat);
      reply.Set("printed", reply_.printed);
      reply.Set("notices", ArrayOf(env, reply_.notices));
      deferred_.Resolve(reply);
    } catch (const Napi::Error& error) {
      deferred_.Reject(error.Value());
    }
  }

  Napi::Promise::Deferred deferred_;
  Shared workspace_;
  table::Request request_;
  table::Reply reply_;
  std::vector<FlatColumn> flat_;
  std::string_view code_;
  std::string message_;
};

const Shared& WorkspaceOf(const Napi::Value& handle) {
  return *handle.As<Napi::External<Shared>>().Data();
}

Napi::Value Open(const Napi::CallbackInfo& info) {
  return Guarded(info.Env(), "SimpleDB", [&] {
    const auto workspace = std::make_shared<table::Workspace>(
        DatumOf(info[0]), table::Host{.downloader = info[1].ToString()});
    Opened& opened = *info.Env().GetInstanceData<Opened>();
    std::erase_if(opened, [](const auto& each) { return each.expired(); });
    opened.push_back(workspace);
    return Napi::External<Shared>::New(info.Env(), new Shared(workspace),
                                       [](Napi::Env /*env*/, Shared* held) { delete held; });
  });
}

Napi::Value Declare(const Napi::CallbackInfo& info) {
  return Napi::String::New(info.Env(), WorkspaceOf(info[0])->Declare(info[1].ToString()));
}

Napi::Value Call(const Napi::CallbackInfo& info) {
  const std::string verb = info[1].ToString();
  return Guarded(info.Env(), verb, [&] {
    table::Request request{.verb = verb,
                           .table = info[2].ToString(),
                           .arguments = DatumOf(info[3]),
                           .terminal_width = info[4].ToNumber().Uint32Value()};
    if (info[5].IsArray()) request.rows = RowsOf(info[5].As<Napi::Array>());
    auto* worker = new CallWorker(info.Env(), WorkspaceOf(info[0]), std::move(request));
    worker->Queue();  // which deletes it when it is over
    return worker->Promise();
  });
}

void AbandonAll(const Napi::CallbackInfo& info) {
  for (const auto& opened : *info.Env().GetInstanceData<Opened>()) {
    if (const Shared workspace = opened.lock()) workspace->Abandon();
  }
}

Napi::Object Initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new Opened());
  exports.Set("open", Napi::Function::New(env, Open));
  exports.Set("declare", Napi::Function::New(env, Declare));
  exports.Set("call", Napi::Function::New(env, Call));
  exports.Set("abandonAll", Napi::Function::New(env, AbandonAll));
  exports.Set("unsupported", ArrayOf(env, table::UnsupportedVerbs()));
  return exports;
}

}  // namespace

NODE_API_MODULE(lakelet, Initialize)

}  // namespace lakelet::node
