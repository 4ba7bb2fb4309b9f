# lakelet_layer(NAME [USES layer...] [PUBLIC target...] [PRIVATE target...])
#
# Builds every source under the current folder, src/NAME, as the library `lakelet_NAME`. Headers are
# included as "NAME/file.h" through a link that is on the include path of the layer's users alone,
# so an include against the arrows does not compile.
function(lakelet_layer name)
  cmake_parse_arguments(layer "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(lakelet_${name} STATIC ${sources})

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(lakelet_${name} PUBLIC ${include_root})

  foreach(lower IN LISTS layer_USES)
    if(NOT TARGET lakelet_${lower})
      message(FATAL_ERROR "The layer ${name} cannot use ${lower}, which is not below it")
    endif()
    target_link_libraries(lakelet_${name} PUBLIC lakelet_${lower})
  endforeach()
  target_link_libraries(lakelet_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()
