# Each script under this folder is a test.

add_executable(sql_test EXCLUDE_FROM_ALL runner/main.cc runner/script.cc)
target_compile_options(sql_test PRIVATE -O0)
target_include_directories(sql_test PRIVATE ../unit)
target_link_libraries(sql_test PRIVATE lakelet_engine)
add_dependencies(unit_tests sql_test)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test)
foreach(script IN LISTS scripts)
  add_test(NAME sql/${script} COMMAND sql_test ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(sql/${script} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
