find_package(FastFloat REQUIRED)
find_package(miniz REQUIRED)
find_package(simdutf REQUIRED)
lakelet_import_library(expat)

lakelet_layer(workbook USES base storage
              PRIVATE deps::expat FastFloat::fast_float miniz::miniz simdutf::simdutf)
