# Each folder here that is named after a layer becomes the program `LAYER_test`.

find_package(GTest REQUIRED)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(layer IN LISTS folders)
  if(TARGET lakelet_${layer})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
    add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
    # Tests gain little from optimization, and compile much faster without it.
    target_compile_options(${layer}_test PRIVATE -O0)
    target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${layer}_test PRIVATE lakelet_${layer} GTest::gmock_main)
    add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
    list(APPEND programs ${layer}_test)
  endif()
endforeach()
target_link_libraries(engine_test PRIVATE deps::duckdb)
add_custom_target(unit_tests DEPENDS ${programs})
