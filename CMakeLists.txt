cmake_minimum_required(VERSION 3.25)
project(Lakelet VERSION 0.1.0 LANGUAGES CXX)

option(LAKELET_TESTS "Build the unit tests" ON)
option(LAKELET_WERROR "Treat compiler warnings as errors" OFF)
set(LAKELET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Our copies of DuckDB's inline functions must not replace those inside its library.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(LAKELET_WERROR)
  add_compile_options(-Werror)
endif()
if(LAKELET_SANITIZE)
  add_compile_options(-fsanitize=${LAKELET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LAKELET_SANITIZE})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# From the bottom up: a layer may use only those above it in this list.
add_subdirectory(src/base)
add_subdirectory(src/storage)
add_subdirectory(src/render)
add_subdirectory(src/generate)
add_subdirectory(src/engine)
add_subdirectory(src/table)
add_subdirectory(src/cli)

if(LAKELET_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/sql)
endif()
