find_package(nlohmann_json REQUIRED)
lakelet_layer(jobs USES base catalog storage PUBLIC nlohmann_json::nlohmann_json)
target_compile_definitions(lakelet_jobs PUBLIC JSON_USE_IMPLICIT_CONVERSIONS=0)
target_precompile_headers(lakelet_jobs PRIVATE <nlohmann/json.hpp> <fmt/format.h> <mutex> <set>)
target_compile_options(lakelet_jobs PRIVATE $<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE own CONFIGURE_DEPENDS host/*.py spark/*)
file(GLOB notebooks CONFIGURE_DEPENDS LIST_DIRECTORIES false ${PROJECT_SOURCE_DIR}/notebooks/*)
set(script ${PROJECT_SOURCE_DIR}/cmake/Carry.cmake)
add_custom_command(OUTPUT carried_files.cc DEPENDS ${own} ${notebooks} ${script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${own};${notebooks}"
                           "-DROOTS=${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}" -P ${script})
target_sources(lakelet_jobs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/carried_files.cc)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/carried_files.cc PROPERTIES
                            SKIP_PRECOMPILE_HEADERS ON)
