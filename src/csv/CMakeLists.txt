find_package(FastFloat REQUIRED)
find_package(Iconv REQUIRED)
find_package(hwy REQUIRED)
find_package(simdutf REQUIRED)
find_package(zstd REQUIRED)
lakelet_import_library(isal)

lakelet_layer(csv USES base storage workbook
              PUBLIC hwy::hwy
              PRIVATE FastFloat::fast_float Iconv::Iconv deps::isal simdutf::simdutf zstd::libzstd_shared)

# The kernels want vectors of a size known when compiling, and gain nothing from the other targets.
target_compile_definitions(lakelet_csv PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_NEON_BF16|HWY_ALL_SVE)")
