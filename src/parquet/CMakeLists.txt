find_package(nlohmann_json REQUIRED)
find_package(simdutf REQUIRED)
find_package(zstd REQUIRED)
foreach(library isal lz4 snappy)
  lakelet_import_library(${library})
endforeach()
lakelet_layer(parquet USES base storage
              PRIVATE deps::isal deps::lz4 deps::snappy nlohmann_json::nlohmann_json simdutf::simdutf
                      zstd::libzstd_shared)
set_source_files_properties(write/writer.cc PROPERTIES
                            COMPILE_DEFINITIONS LAKELET_VERSION="${PROJECT_VERSION}")
# At -O2, GCC vectorizes no loop whose length it does not know.
set_source_files_properties(read/chunk_decoder.cc read/hybrid_decoder.cc write/plain.cc
                            PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
