#pragma once

#include <functional>
#include <string>

#include "server/context.h"

// What the parts of Unity Catalog share. They keep nothing of their own: SQL has the same catalog.
namespace lakelet::server {

inline constexpr const char* kMetastoreId = "1a4e1e70-0000-4000-8000-000000000001";

// A sort of entry.
struct Securable {
  const char* noun;
  size_t parts;
  catalog::Space space = catalog::Space::kRelations;
};

inline constexpr Securable kCatalog{"catalog", 1};
inline constexpr Securable kSchema{"schema", 2};
inline constexpr Securable kTable{"table", 3};
inline constexpr Securable kVolume{"volume", 3, catalog::Space::kVolumes};
inline constexpr Securable kFunction{"function", 3, catalog::Space::kFunctions};

// These throw Unity Catalog's errors.
catalog::Name ParseName(const Securable& sort, const std::string& full_name);
catalog::Entry Require(catalog::Catalog& names, const Securable& sort, const catalog::Name& name);

// For a request with `name`, `catalog_name` and so on. Its other fields become the details.
catalog::Entry NewEntry(catalog::Catalog& names, const Securable& sort, catalog::Kind kind,
                        const Json& request);
void Create(catalog::Catalog& names, const Securable& sort, const catalog::Entry& entry);

// Where an external table or volume is on this machine. A URL of another kind stays as it is.
std::string ExternalLocation(catalog::Catalog& names, const std::string& given);

// Its details, and the fields that every sort has.
Json ShowEntry(const Securable& sort, const catalog::Entry& entry);

// Takes the comment, the details and `new_name` from a request.
catalog::Entry Update(catalog::Catalog& names, const Securable& sort, const catalog::Name& name,
                      const Json& request);

// The routes that list, get, update and delete.
void AddEntryRoutes(Router& router, catalog::Catalog& names, const Securable& sort,
                    const std::function<Json(const catalog::Entry&, Call&)>& show);

}  // namespace lakelet::server
