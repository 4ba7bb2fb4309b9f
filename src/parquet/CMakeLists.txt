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
