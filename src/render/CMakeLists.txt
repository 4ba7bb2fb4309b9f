lakelet_import_library(utf8proc)
lakelet_layer(render USES base PRIVATE deps::utf8proc)
target_compile_options(lakelet_render PRIVATE -fopenmp-simd)
