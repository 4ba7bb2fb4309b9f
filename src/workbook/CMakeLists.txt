find_package(FastFloat REQUIRED)
find_package(miniz REQUIRED)
find_package(simdutf REQUIRED)
lakelet_import_library(isal)
lakelet_import_library(pugixml)

lakelet_layer(workbook USES base storage
              PRIVATE deps::isal deps::pugixml FastFloat::fast_float miniz::miniz simdutf::simdutf)
