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
find_package(miniz REQUIRED)
lakelet_fuzz_target(csv lakelet_csv)
lakelet_fuzz_target(workbook lakelet_workbook miniz::miniz)
lakelet_fuzz_target(contract lakelet_contract)
