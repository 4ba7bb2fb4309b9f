#include "server/services/unity.h"

#include "base/clock.h"
#include "catalog/mounts.h"
#include "delta/paths.h"
#include "server/limits.h"
#include "server/names.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr const char* kOwnFields = "name catalog_name schema_name comment new_name";

ApiError AlreadyExists(const Securable& sort, const catalog::Name& name) {
  return {400,
          Upper(sort.noun) + "_ALREADY_EXISTS",
          "{}{} '{}' already exists",
          Upper(sort.noun)[0],
          sort.noun + 1,
          catalog::NameText(name)};
}

// The catalog or the schema that a request's fields name.
catalog::Name Parent(catalog::Catalog& names, const Securable& sort, const Json& fields) {
  catalog::Name parent;
  if (sort.parts > 1)
    parent = Require(names, kCatalog, {Unquoted(RequiredText(fields, "catalog_name"))}).name;
  if (sort.parts > 2)
    parent =
        Require(names, kSchema, {parent[0], Unquoted(RequiredText(fields, "schema_name"))}).name;
  return parent;
}

std::string WithDetails(const std::string& details, const Json& request) {
  Members(request, "properties");
  std::string text =
      Dump(With(details.empty() ? Json() : Json::parse(details), Without(request, kOwnFields)));
  if (text.size() > limits::kRecordBytes)
    throw Invalid("An entry in the catalog can take at most {} bytes", limits::kRecordBytes);
  return text;
}

void RefuseUnlessEmpty(catalog::Catalog& names, const Securable& sort, const catalog::Name& name) {
  using catalog::Space;
  for (const Space space : {Space::kRelations, Space::kVolumes, Space::kFunctions}) {
    for (const catalog::Entry& child : names.List(name, space)) {
      if (child.kind == catalog::Kind::kSchema && child.name[1] == catalog::kDefaultSchema) {
        RefuseUnlessEmpty(names, sort, child.name);
        continue;
      }
      throw ApiError(400, Upper(sort.noun) + "_NOT_EMPTY",
                     "The {} is not empty: it holds {}. Delete that, or pass force=true", sort.noun,
                     catalog::NameText(child.name));
    }
  }
}

}  // namespace

catalog::Name ParseName(const Securable& sort, const std::string& full_name) {
  catalog::Name name = Split(full_name, '.');
  if (name.size() != sort.parts) {
    throw Invalid("The full name of a {} has {} parts between dots, and '{}' has not", sort.noun,
                  sort.parts, full_name);
  }
  for (std::string& part : name) part = Unquoted(part);
  return name;
}

catalog::Entry Require(catalog::Catalog& names, const Securable& sort, const catalog::Name& name) {
  if (std::optional<catalog::Entry> entry = names.Find(name, sort.space)) return std::move(*entry);
  throw ApiError(404, Upper(sort.noun) + "_DOES_NOT_EXIST", "{}{} '{}' does not exist.",
                 Upper(sort.noun)[0], sort.noun + 1, catalog::NameText(name));
}

catalog::Entry NewEntry(catalog::Catalog& names, const Securable& sort, catalog::Kind kind,
                        const Json& request) {
  catalog::Name name = Parent(names, sort, request);
  name.push_back(RequiredText(request, "name"));
  if (names.Find(name, sort.space)) throw AlreadyExists(sort, name);
  catalog::Entry entry = names.NewEntry(name, kind);
  entry.comment = Text(request, "comment");
  entry.details = WithDetails("", request);
  return entry;
}

void Create(catalog::Catalog& names, const Securable& sort, const catalog::Entry& entry) {
  if (!names.Create(entry)) throw AlreadyExists(sort, entry.name);
}

std::string ExternalLocation(catalog::Catalog& names, const std::string& given) {
  std::string path = catalog::LocalPath(names, given);
  if (!path.starts_with("file:") && path.find("://") != std::string::npos) return path;
  std::string location = delta::CanonicalRoot(path);
  names.CheckExternal(location);
  return location;
}

Json ShowEntry(const Securable& sort, const catalog::Entry& entry) {
  Json shown = entry.details.empty() ? Json::object() : Json::parse(entry.details);
  shown["name"] = entry.name.back();
  shown["full_name"] = catalog::NameText(entry.name);
  if (sort.parts > 1) shown["catalog_name"] = entry.name[0];
  if (sort.parts > 2) shown["schema_name"] = entry.name[1];
  shown[sort.parts == 1 ? "id" : fmt::format("{}_id", sort.noun)] = entry.id;
  shown["metastore_id"] = kMetastoreId;
  shown["securable_type"] = Upper(sort.noun);
  shown.emplace("owner", kUserName);
  shown["created_by"] = shown["updated_by"] = kUserName;
  shown["created_at"] = entry.created_ms;
  shown["updated_at"] = entry.updated_ms;
  if (!entry.comment.empty()) shown["comment"] = entry.comment;
  if (!entry.location.empty()) shown.emplace("storage_location", entry.location);
  return shown;
}

catalog::Entry Update(catalog::Catalog& names, const Securable& sort, const catalog::Name& name,
                      const Json& request) {
  catalog::Name renamed = Require(names, sort, name).name;
  const std::string old = std::exchange(renamed.back(), Text(request, "new_name", renamed.back()));
  const Json changes = Without(request, "storage_location");
  WithDetails("", changes);  // so that a request that is refused renames nothing
  if (Lower(old) != Lower(renamed.back())) {
    if (names.Find(renamed, sort.space)) throw AlreadyExists(sort, renamed);
    names.Rename(name, renamed, sort.space);
  }
  return names.Update(renamed, sort.space, [&](catalog::Entry& entry) {
    entry.comment = Text(changes, "comment", entry.comment);
    entry.details = WithDetails(entry.details, changes);
  });
}

void AddEntryRoutes(Router& router, catalog::Catalog& names, const Securable& sort,
                    const std::function<Json(const catalog::Entry&, Call&)>& show) {
  const std::string plural = fmt::format("{}s", sort.noun);
  const std::string base = " /unity-catalog/" + plural;
  router.Add("GET" + base, [&names, sort, show, plural](Call& call) {
    const auto entries = names.List(Parent(names, sort, call.Arguments()), sort.space);
    std::vector<std::string> keys;
    for (const catalog::Entry& entry : entries) keys.push_back(Lower(entry.name.back()));
    return Page(call, plural, keys, [&](size_t i) { return show(entries[i], call); });
  });
  router.Add("GET" + base + "/{}", [&names, sort, show](Call& call) {
    return show(Require(names, sort, ParseName(sort, call.Part())), call);
  });
  router.Add("PATCH" + base + "/{}", [&names, sort, show](Call& call) {
    return show(Update(names, sort, ParseName(sort, call.Part()), call.Body()), call);
  });
  router.AddAction("DELETE" + base + "/{}", [&names, sort](Call& call) {
    const catalog::Name name = Require(names, sort, ParseName(sort, call.Part())).name;
    const bool force = Flag(call.Arguments(), "force");
    if (sort.parts < 3 && !force) RefuseUnlessEmpty(names, sort, name);
    names.Drop(name, force, sort.space);
    names.Purge(NowMs() - catalog::Catalog::kUndropMs);
  });
}

}  // namespace lakelet::server
