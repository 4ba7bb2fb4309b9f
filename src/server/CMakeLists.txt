find_package(simdutf REQUIRED)
lakelet_import_library(lz4)
include(${PROJECT_SOURCE_DIR}/cmake/Nanoarrow.cmake)

# cpp-httplib is a header. Its CMake package would link OpenSSL, which every command would then load.
lakelet_layer(server USES base catalog delta engine jobs operations render spark storage
              PRIVATE deps::lz4 nanoarrow simdutf::simdutf)
target_precompile_headers(lakelet_server PRIVATE <nlohmann/json.hpp> <fmt/format.h> <mutex> <set>)

# Most of this only puts JSON together, and compiles in much less time with fewer optimizations.
target_compile_options(lakelet_server PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(http.cc sql/text_chunks.cc
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
