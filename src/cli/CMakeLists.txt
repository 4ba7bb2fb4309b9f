find_package(CLI11 REQUIRED)
lakelet_import_library(edit)
lakelet_layer(cli USES base contract delta engine generate jobs operations parquet render server storage table
              PRIVATE CLI11::CLI11 deps::edit)
set_source_files_properties(command_line.cc PROPERTIES
                            COMPILE_DEFINITIONS LAKELET_VERSION="${PROJECT_VERSION}")

add_executable(lakelet main.cc)
target_link_libraries(lakelet PRIVATE lakelet_cli)
lakelet_bundle(program lib/lakelet TARGETS lakelet bin)
