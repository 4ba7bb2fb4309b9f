#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/router.h"
#include "server/store.h"

// The logic of everything that is only created, read, listed, changed and deleted. A record keeps
// whatever fields it is sent, or deployment tools would see drift. Members whose names start with
// an underscore are the server's own, and are neither taken from clients nor shown to them.
namespace lakelet::server {

struct RecordKind {
  std::string noun;                // such as "cluster policy"; also its kind in the store
  std::string list;                // the name of the list in a reply
  std::string id = "id";           // the field that has the id
  std::function<Json()> new_id;    // a UUID by default; null JSON if the client chooses
  std::string required;            // fields, between spaces
  std::string unique;              // a field whose value no two records share, in any case
  Json defaults;                   // of fields that are not sent
  std::function<Json()> creation;  // fields that are set when it is made, and outlast Replace
  std::function<Json()> change;    // fields that are set each time
  std::string hidden;              // fields that are never shown
  std::string unlisted;            // fields that a list leaves out
  int missing_status = 404;        // 400 for those that the SDKs know by the message alone
  int taken_status = 400;

  // Checks or completes a record that is about to be stored. `old` is null for a new one.
  std::function<void(Json& record, const Json& old)> settle;
  std::function<void(Json& record)> on_show;
  std::function<void(const Json& record)> on_delete;
};

// A handle on the records of one kind. Callable from any thread.
class Records {
 public:
  Records(Store& store, RecordKind kind)
      : store_(&store), kind_(std::make_shared<RecordKind>(std::move(kind))) {}

  const RecordKind& Kind() const { return *kind_; }

  // These return the record as it is stored, and throw ApiError. One that has `_trashed` set counts
  // as missing.
  Json Create(const Json& fields) const;
  Json Get(const std::string& id) const;
  std::vector<Json> All() const;
  Json Change(const std::string& id, const std::function<void(Json&)>& change) const;
  Json Replace(const std::string& id, const Json& fields) const;
  Json Merge(const std::string& id, const Json& fields) const;
  void Delete(const std::string& id) const;

  // Sets or clears the fields that `mask` names between commas, which `allowed` lists.
  Json Patch(const std::string& id, const Json& fields, const std::string& mask,
             std::string_view allowed) const;

  void Trash(const std::string& id) const;
  void Restore(const std::string& id) const;

  // As clients see them.
  Json Show(Json record) const;
  Json ShowPage(Call& call, std::vector<Json> records) const;

  // POST base/create, edit and delete, and GET base/get and list, with the id as an argument.
  void AddCallRoutes(Router& router, const std::string& base) const;

  // POST and GET on base, and GET, PUT, PATCH and DELETE on base/id. A reply has the record in the
  // member `envelope`, if that is not empty. Routes that were added before take their place.
  void AddResourceRoutes(Router& router, const std::string& base,
                         const std::string& envelope = "") const;

 private:
  Json Save(Json record, const Json& old) const;
  ApiError NotFound(const std::string& id) const;

  Store* store_;
  std::shared_ptr<const RecordKind> kind_;
};

// Throws if any record of a kind has `id` in one of `fields`, which stand between spaces.
void RefuseIfUsed(Store& store, const std::string& kind, std::string_view fields,
                  const std::string& id);

}  // namespace lakelet::server
