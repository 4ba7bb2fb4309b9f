# Fetches the pinned dependencies, and makes them findable.

set(LAKELET_DEPS ${PROJECT_SOURCE_DIR}/.deps)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Takes the names of any groups beyond the one that every build needs.
function(lakelet_fetch)
  execute_process(COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/fetch_deps.py ${ARGN}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

lakelet_fetch()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tools/pins.py)
list(PREPEND CMAKE_PREFIX_PATH ${LAKELET_DEPS}/libraries)

set(CMAKE_CXX_COMPILER_LAUNCHER ${LAKELET_DEPS}/programs/build/bin/ccache
    base_dir=${PROJECT_SOURCE_DIR} hash_dir=false
    sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime)

find_package(Threads REQUIRED)

# Defines the target `deps::NAME` for a pinned library that ships no CMake package.
function(lakelet_import_library name)
  if(TARGET deps::${name})
    return()
  endif()
  find_library(${name}_LIBRARY ${name} PATHS ${LAKELET_DEPS}/libraries/lib ${LAKELET_DEPS}/duckdb/lib
               NO_DEFAULT_PATH REQUIRED)
  add_library(deps::${name} SHARED IMPORTED GLOBAL)
  set_target_properties(deps::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${LAKELET_DEPS}/libraries/include)
endfunction()

lakelet_import_library(duckdb)
set(duckdb_source ${LAKELET_DEPS}/duckdb/source)
target_include_directories(deps::duckdb INTERFACE ${duckdb_source}/src/include
                           ${duckdb_source}/third_party/utf8proc/include)
