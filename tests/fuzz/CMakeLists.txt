# lakelet_fuzz_target(NAME library...) builds NAME/target.cc as the program `NAME_fuzz`.

add_library(fuzz_driver OBJECT EXCLUDE_FROM_ALL driver.cc mutator.cc)
# The driver counts the coverage of the others, and must not report its own.
set_property(TARGET fuzz_driver PROPERTY COMPILE_OPTIONS -Wall -Wextra -O2)
add_custom_target(fuzz_targets)

function(lakelet_fuzz_target name)
  add_executable(${name}_fuzz EXCLUDE_FROM_ALL ${name}/target.cc)
  target_link_libraries(${name}_fuzz PRIVATE fuzz_driver ${ARGN})
  add_dependencies(fuzz_targets ${name}_fuzz)
endfunction()

find_package(simdutf REQUIRED)
lakelet_fuzz_target(parquet_footer lakelet_parquet simdutf::simdutf)
lakelet_fuzz_target(parquet_pages lakelet_parquet)
find_package(miniz REQUIRED)
lakelet_fuzz_target(csv lakelet_csv)
lakelet_fuzz_target(workbook lakelet_workbook miniz::miniz)
lakelet_fuzz_target(contract lakelet_contract)
lakelet_fuzz_target(delta_log lakelet_delta)
lakelet_fuzz_target(deletion_vector lakelet_delta deps::isal)
lakelet_fuzz_target(dialect lakelet_spark)

# The engine is too slow to compile under the sanitizers. So this target belongs to the usual build,
# and has only the server's sources compiled again.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT LAKELET_SANITIZE)
  find_package(nlohmann_json REQUIRED)
  set(sanitize -fsanitize=address,undefined)
  get_target_property(sources lakelet_server SOURCES)
  get_target_property(libraries lakelet_server LINK_LIBRARIES)
  add_executable(http_fuzz EXCLUDE_FROM_ALL http/target.cc ${sources})
  target_include_directories(http_fuzz PRIVATE ${PROJECT_BINARY_DIR}/include/server)
  target_link_libraries(http_fuzz PRIVATE fuzz_driver ${libraries})
  target_compile_options(http_fuzz PRIVATE ${sanitize} -fno-sanitize-recover=all -O0 -g1
                         -fsanitize-coverage=trace-pc -D_GLIBCXX_ASSERTIONS)
  target_link_options(http_fuzz PRIVATE ${sanitize})
  target_precompile_headers(http_fuzz PRIVATE <nlohmann/json.hpp> <fmt/format.h> <mutex> <set>)
endif()
