find_package(nlohmann_json REQUIRED)
find_package(simdutf REQUIRED)
lakelet_layer(parquet USES base storage PRIVATE nlohmann_json::nlohmann_json simdutf::simdutf)
