find_package(FastFloat REQUIRED)
find_package(yaml-cpp REQUIRED)
lakelet_layer(contract USES base parquet storage PRIVATE FastFloat::fast_float yaml-cpp::yaml-cpp)
