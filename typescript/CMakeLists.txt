lakelet_fetch(node)
set(modules ${LAKELET_DEPS}/node/node_modules)

file(GLOB sources CONFIGURE_DEPENDS addon/*.cc)
add_library(node_addon MODULE EXCLUDE_FROM_ALL ${sources})
set_target_properties(node_addon PROPERTIES OUTPUT_NAME lakelet PREFIX "" SUFFIX .node)
target_include_directories(node_addon SYSTEM PRIVATE ${modules}/node-addon-api
                           ${modules}/node-api-headers/include)
target_compile_definitions(node_addon PRIVATE NAPI_VERSION=8 NODE_ADDON_API_CPP_EXCEPTIONS
                           NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(node_addon PRIVATE lakelet_table)
target_link_options(node_addon PRIVATE ${LAKELET_MODULE_LINK_OPTIONS}
                    $<$<PLATFORM_ID:Darwin>:-Wl,-undefined,dynamic_lookup>)
add_dependencies(node_addon lakelet-download)

lakelet_bundle(node native/lib TARGETS node_addon native OPTIONS --rename-symbols)
lakelet_bundle(node native/download TARGETS lakelet-download native/download)
