#include "server/records.h"

#include "base/uuid.h"
#include "server/limits.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

Json Public(Json record) {
  std::erase_if(record.get_ref<Json::object_t&>(),
                [](const auto& member) { return member.first.starts_with('_'); });
  return record;
}

std::string Capital(const std::string& noun) {
  return Upper(noun.substr(0, 1)) + noun.substr(1);
}

}  // namespace

ApiError Records::NotFound(const std::string& id) const {
  return {kind_->missing_status,
          kind_->missing_status == 404 ? "RESOURCE_DOES_NOT_EXIST" : "INVALID_PARAMETER_VALUE",
          "{} {} does not exist", Capital(kind_->noun), id};
}

Json Records::Save(Json record, const Json& old) const {
  const RecordKind& kind = *kind_;
  if (!old.is_null()) record[kind.id] = Field(old, kind.id);
  if (kind.change) record.update(kind.change());
  for (const std::string& field : Split(kind.required, ' ')) RequiredText(record, field);
  if (kind.settle) kind.settle(record, old);
  const std::string id = RequiredText(record, kind.id);
  const std::string name = Text(record, kind.unique);
  if (!name.empty() && name != Text(old, kind.unique)) {
    for (const Json& other : All()) {
      if (Lower(Text(other, kind.unique)) != Lower(name)) continue;
      if (old.is_null() || Text(other, kind.id) != id) {
        throw ApiError(kind.taken_status, "RESOURCE_ALREADY_EXISTS", "{} '{}' already exists",
                       Capital(kind.noun), name);
      }
    }
  }
  if (Dump(record).size() > limits::kRecordBytes)
    throw Invalid("One {} can take at most {} bytes", kind.noun, limits::kRecordBytes);
  store_->Put(kind.noun, id, record);
  return record;
}

Json Records::Create(const Json& fields) const {
  Json record = With(kind_->defaults, Public(fields));
  if (kind_->creation) record.update(kind_->creation());
  const Json id = kind_->new_id ? kind_->new_id() : Json(UuidText(RandomUuid()));
  if (!id.is_null()) record[kind_->id] = id;
  store_->Transact([&] { record = Save(std::move(record), nullptr); });
  return record;
}

Json Records::Get(const std::string& id) const {
  Json record = store_->Find(kind_->noun, id);
  if (record.is_null() || record.contains("_trashed")) throw NotFound(id);
  return record;
}

std::vector<Json> Records::All() const {
  std::vector<Json> records = store_->List(kind_->noun);
  std::erase_if(records, [](const Json& record) { return record.contains("_trashed"); });
  return records;
}

Json Records::Change(const std::string& id, const std::function<void(Json&)>& change) const {
  Json record;
  store_->Transact([&] {
    const Json old = Get(id);
    change(record = old);
    record = Save(std::move(record), old);
  });
  return record;
}

Json Records::Replace(const std::string& id, const Json& fields) const {
  const Json lasting = kind_->creation ? kind_->creation() : Json::object();
  return Change(id, [&](Json& record) {
    Json fresh = With(kind_->defaults, Public(fields));
    for (const auto& [name, value] : record.items()) {
      if (name.starts_with('_') || lasting.contains(name)) fresh[name] = value;
    }
    record = std::move(fresh);
  });
}

Json Records::Merge(const std::string& id, const Json& fields) const {
  return Change(id, [&](Json& record) { record.update(Public(fields)); });
}

Json Records::Patch(const std::string& id, const Json& fields, const std::string& mask,
                    std::string_view allowed) const {
  return Change(id, [&](Json& record) {
    for (const std::string& entry : mask == "*" ? Split(allowed, ' ') : Split(mask, ',')) {
      const std::vector<std::string> path = Split(Trim(entry), '.');
      if (path.empty() || path.size() > limits::kJsonDepth || !IsOneOf(path[0], allowed))
        throw Invalid("The update_mask names '{}', but only these can change: {}", entry, allowed);
      Json* parent = &record;
      const Json* given = &fields;
      for (size_t i = 0; i + 1 < path.size(); ++i) {
        parent = &((*parent)[path[i]] = Members(*parent, path[i]));
        given = &Members(*given, path[i]);
      }
      parent->erase(path.back());
      if (const Json& value = Field(*given, path.back()); !value.is_null())
        (*parent)[path.back()] = value;
    }
  });
}

void Records::Delete(const std::string& id) const {
  store_->Transact([&] {
    const Json record = Get(id);
    if (kind_->on_delete) kind_->on_delete(record);
    store_->Erase(kind_->noun, id);
  });
}

void Records::Trash(const std::string& id) const {
  Change(id, [](Json& record) { record["_trashed"] = true; });
}

void Records::Restore(const std::string& id) const {
  store_->Transact([&] {
    const Json record = store_->Find(kind_->noun, id);
    if (record.is_null()) throw NotFound(id);
    store_->Put(kind_->noun, id, Without(record, "_trashed"));
  });
}

Json Records::Show(Json record) const {
  if (kind_->on_show) kind_->on_show(record);
  return Without(Public(std::move(record)), kind_->hidden);
}

Json Records::ShowPage(Call& call, std::vector<Json> records) const {
  std::vector<std::string> keys;
  for (const Json& record : records) keys.push_back(Text(record, "_order"));
  return Page(call, kind_->list, keys,
              [&](size_t i) { return Without(Show(std::move(records[i])), kind_->unlisted); });
}

void Records::AddCallRoutes(Router& router, const std::string& base) const {
  const auto id = [*this](Call& call) { return RequiredText(call.Arguments(), kind_->id); };
  router.Add("POST " + base + "/create",
             [*this](Call& call) { return Only(Create(call.Body()), kind_->id); });
  router.Add("GET " + base + "/get", [*this, id](Call& call) { return Show(Get(id(call))); });
  router.Add("GET " + base + "/list", [*this](Call& call) { return ShowPage(call, All()); });
  router.AddAction("POST " + base + "/edit",
                   [*this, id](Call& call) { Replace(id(call), call.Body()); });
  router.AddAction("POST " + base + "/delete", [*this, id](Call& call) { Delete(id(call)); });
}

void Records::AddResourceRoutes(Router& router, const std::string& base,
                                const std::string& envelope) const {
  const auto reply = [*this, envelope](const Json& record) {
    return envelope.empty() ? Show(record) : Json{{envelope, Show(record)}};
  };
  const std::string one = base + "/{}";
  router.Add("POST " + base, [*this, reply](Call& call) { return reply(Create(call.Body())); });
  router.Add("GET " + base, [*this](Call& call) { return ShowPage(call, All()); });
  router.Add("GET " + one, [*this, reply](Call& call) { return reply(Get(call.Part())); });
  router.Add("PUT " + one,
             [*this, reply](Call& call) { return reply(Replace(call.Part(), call.Body())); });
  router.Add("PATCH " + one,
             [*this, reply](Call& call) { return reply(Merge(call.Part(), call.Body())); });
  router.AddAction("DELETE " + one, [*this](Call& call) { Delete(call.Part()); });
}

void RefuseIfUsed(Store& store, const std::string& kind, std::string_view fields,
                  const std::string& id) {
  for (const Json& user : store.List(kind)) {
    for (const std::string& field : Split(fields, ' ')) {
      if (Field(user, field) != id) continue;
      throw ApiError(400, "INVALID_STATE", "{} is in use as the {} of a {}. Change or delete that",
                     id, field, kind);
    }
  }
}

}  // namespace lakelet::server
