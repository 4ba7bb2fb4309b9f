find_package(nlohmann_json REQUIRED)
find_package(roaring REQUIRED)
find_package(simdjson REQUIRED)
lakelet_import_library(isal)
lakelet_import_library(xxhash)
lakelet_layer(delta USES base storage
              PRIVATE deps::isal deps::xxhash
                      nlohmann_json::nlohmann_json roaring::roaring simdjson::simdjson)
target_precompile_headers(lakelet_delta PRIVATE <algorithm> <chrono> <filesystem> <map>
                          <fmt/format.h>)
set_source_files_properties(transaction.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS LAKELET_VERSION="${PROJECT_VERSION}")
