lakelet_fetch(python)
set(venv_python ${LAKELET_DEPS}/venv/bin/python)
if(NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${venv_python})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${venv_python} -I -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
nanobind_add_module(_native EXCLUDE_FROM_ALL NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN lakelet ${sources})
set_source_files_properties(native/module.cc PROPERTIES
                            COMPILE_DEFINITIONS LAKELET_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE lakelet_table)
target_link_options(_native PRIVATE ${LAKELET_MODULE_LINK_OPTIONS})
add_dependencies(_native lakelet lakelet-download)

lakelet_bundle(python lakelet/lib TARGETS _native lakelet lakelet lakelet/bin)
lakelet_bundle(python lakelet/download TARGETS lakelet-download lakelet/download)
install(DIRECTORY lakelet DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
        PATTERN __pycache__ EXCLUDE)
install(FILES lakelet_command.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
