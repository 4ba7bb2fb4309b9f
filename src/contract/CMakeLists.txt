find_package(FastFloat REQUIRED)
find_package(yaml-cpp REQUIRED)
lakelet_layer(contract USES base parquet storage PRIVATE FastFloat::fast_float yaml-cpp::yaml-cpp)
# With the sanitizers on, GCC 12 warns wrongly inside <regex>.
set_source_files_properties(literal.cc PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
