lakelet_layer(table USES base chart engine operations parquet render storage
              PRIVATE deps::sqlite3 deps::xxhash)
target_precompile_headers(lakelet_table PRIVATE <algorithm> <filesystem> <functional> <map> <set>
                          <variant> <fmt/ranges.h>)

# Only the language bindings load URLs.
if(LAKELET_PYTHON OR LAKELET_NODE)
  lakelet_fetch(download)
  set(curl ${LAKELET_DEPS}/programs/download)
  add_executable(lakelet-download EXCLUDE_FROM_ALL download/main.cc)
  target_include_directories(lakelet-download SYSTEM PRIVATE ${curl}/include)
  target_link_libraries(lakelet-download PRIVATE ${curl}/lib/libcurl${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()
