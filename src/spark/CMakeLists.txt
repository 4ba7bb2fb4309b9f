find_package(simdutf REQUIRED)
foreach(library hwy isal pcre2-8 pugixml utf8proc xxhash)
  lakelet_import_library(${library})
endforeach()
# Static, because few functions need it and every shared library slows the start.
find_library(mbedcrypto_LIBRARY libmbedcrypto.a PATHS ${LAKELET_DEPS}/libraries/lib NO_DEFAULT_PATH REQUIRED)

lakelet_layer(spark USES base
              PRIVATE deps::hwy deps::isal deps::pcre2-8 deps::pugixml deps::utf8proc deps::xxhash
                      simdutf::simdutf ${mbedcrypto_LIBRARY})
target_precompile_headers(lakelet_spark PRIVATE <algorithm> <array> <cmath> <functional> <map> <memory>
                          <memory_resource> <optional> <span> <unordered_map> <vector> <fmt/format.h>)
# Java rounds after every operation.
target_compile_options(lakelet_spark PRIVATE -ffp-contract=off)
set_source_files_properties(digests.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(${LAKELET_UNUSED_TARGETS}|HWY_SSE4|HWY_AVX3_DL)")
