find_package(nlohmann_json REQUIRED)
lakelet_import_library(sqlite3)
lakelet_layer(catalog USES base storage PRIVATE deps::sqlite3 nlohmann_json::nlohmann_json)
