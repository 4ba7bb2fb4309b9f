find_package(FastFloat REQUIRED)
find_package(Iconv REQUIRED)
find_package(hwy REQUIRED)
find_package(simdutf REQUIRED)
find_package(zstd REQUIRED)
lakelet_import_library(isal)

lakelet_layer(csv USES base storage workbook
              PUBLIC hwy::hwy
              PRIVATE FastFloat::fast_float Iconv::Iconv deps::isal simdutf::simdutf zstd::libzstd_shared)

target_compile_definitions(lakelet_csv PUBLIC "HWY_DISABLED_TARGETS=(${LAKELET_UNUSED_TARGETS})")
