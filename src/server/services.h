#pragma once

#include <array>
#include <string>

#include "server/context.h"

// Each service is in services/, in a file of its own, and adds its routes.
namespace lakelet::server {

void AddStatements(Router& router, Context& context);
void AddQueryHistory(Router& router, Context& context);
void AddWarehouses(Router& router, Context& context);
void AddCatalogs(Router& router, Context& context);
void AddTables(Router& router, Context& context);
void AddFunctions(Router& router, Context& context);
void AddGrants(Router& router, Context& context);
void AddFiles(Router& router, Context& context);
void AddDbfs(Router& router, Context& context);
void AddWorkspace(Router& router, Context& context);
void AddSecrets(Router& router, Context& context);
void AddTokens(Router& router, Context& context);
void AddScim(Router& router, Context& context);
void AddClusters(Router& router, Context& context);
void AddJobs(Router& router, Context& context);
void AddPermissions(Router& router, Context& context);
void AddSavedSql(Router& router, Context& context);
void AddSettings(Router& router, Context& context);

inline constexpr std::array kServices = {
    AddStatements, AddTables,   AddCatalogs,    AddFunctions, AddGrants,   AddQueryHistory,
    AddWarehouses, AddFiles,    AddDbfs,        AddWorkspace, AddSecrets,  AddTokens,
    AddScim,       AddClusters, AddPermissions, AddSavedSql,  AddSettings, AddJobs,
};

// What one service needs of another.

// Throws if there is no such warehouse, and starts it if it is stopped.
void UseWarehouse(Store& store, const std::string& id);

// Each throws if there is none.
Json FindQuery(Store& store, const std::string& id);
Json FindCluster(Store& store, const std::string& id);

// Whether the Token API made it, and it has neither expired nor been revoked.
bool IsLiveToken(Store& store, const std::string& token);

}  // namespace lakelet::server
