// The part of Catalog that keeps grants.

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/sqlite.h"

namespace lakelet::catalog {
namespace {

// Unity Catalog's, less those that apply only to kinds of object that Lakelet does not have.
constexpr auto kPrivileges = std::to_array<std::string_view>({"ALL_PRIVILEGES",
                                                              "APPLY_TAG",
                                                              "BROWSE",
                                                              "CREATE",
                                                              "CREATE_CATALOG",
                                                              "CREATE_CLEAN_ROOM",
                                                              "CREATE_CONNECTION",
                                                              "CREATE_EXTERNAL_LOCATION",
                                                              "CREATE_EXTERNAL_TABLE",
                                                              "CREATE_EXTERNAL_VOLUME",
                                                              "CREATE_FEATURE",
                                                              "CREATE_FUNCTION",
                                                              "CREATE_MATERIALIZED_VIEW",
                                                              "CREATE_MODEL",
                                                              "CREATE_PROVIDER",
                                                              "CREATE_RECIPIENT",
                                                              "CREATE_SCHEMA",
                                                              "CREATE_SERVICE_CREDENTIAL",
                                                              "CREATE_SHARE",
                                                              "CREATE_STORAGE_CREDENTIAL",
                                                              "CREATE_TABLE",
                                                              "CREATE_VIEW",
                                                              "CREATE_VOLUME",
                                                              "EXECUTE",
                                                              "EXTERNAL_USE_SCHEMA",
                                                              "MANAGE",
                                                              "MANAGE_ALLOWLIST",
                                                              "MODIFY",
                                                              "READ_FEATURE",
                                                              "READ_FILES",
                                                              "READ_METADATA",
                                                              "READ_VOLUME",
                                                              "REFRESH",
                                                              "SELECT",
                                                              "SET_SHARE_PERMISSION",
                                                              "USAGE",
                                                              "USE_CATALOG",
                                                              "USE_MARKETPLACE_ASSETS",
                                                              "USE_PROVIDER",
                                                              "USE_RECIPIENT",
                                                              "USE_SCHEMA",
                                                              "USE_SHARE",
                                                              "WRITE_FILES",
                                                              "WRITE_VOLUME"});

std::string CheckedPrivilege(const Grant& grant) {
  if (grant.principal.empty()) throw Error(ErrorKind::kUsage, "A grant needs a principal");
  std::string name = grant.privilege;
  for (char& c : name) c = c == ' ' ? '_' : std::toupper(static_cast<unsigned char>(c));
  if (std::ranges::find(kPrivileges, name) != kPrivileges.end()) return name;
  throw Error(ErrorKind::kUsage, "'{}' is not a privilege, such as SELECT, MODIFY or USE SCHEMA",
              grant.privilege);
}

}  // namespace

std::vector<Grant> Catalog::Grants(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  std::vector<Grant> grants;
  if (Sqlite* sqlite = Open(false)) {
    for (const Sqlite::Row& row :
         sqlite->Run("SELECT principal, privilege FROM grants WHERE id = ? ORDER BY 1, 2", {id})) {
      grants.push_back({row[0], row[1]});
    }
  }
  return grants;
}

void Catalog::ChangeGrants(const std::string& id, const std::vector<Grant>& revoked,
                           const std::vector<Grant>& granted) {
  Change([&](Sqlite& sqlite) {
    for (const Grant& grant : revoked) {
      sqlite.Run(
          "DELETE FROM grants WHERE id = ? AND principal = ? AND ? IN (privilege, "
          "'ALL_PRIVILEGES')",
          {id, grant.principal, CheckedPrivilege(grant)});
    }
    for (const Grant& grant : granted) {
      sqlite.Run("INSERT OR IGNORE INTO grants VALUES (?, ?, ?)",
                 {id, grant.principal, CheckedPrivilege(grant)});
    }
  });
}

}  // namespace lakelet::catalog
