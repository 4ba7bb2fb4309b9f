# lakelet_bundle(COMPONENT LIBRARY_FOLDER TARGETS target folder... [OPTIONS option...])
#
# Installs each target in its folder, and the fetched libraries that they need in LIBRARY_FOLDER, so
# that they run wherever they are put. A plain `cmake --install` installs the component `program`.
function(lakelet_bundle component library_folder)
  cmake_parse_arguments(bundle "" "" "TARGETS;OPTIONS" ${ARGN})
  set(root [[$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}]])
  while(bundle_TARGETS)
    list(POP_FRONT bundle_TARGETS target folder)
    string(APPEND files " \"$<TARGET_FILE:${target}>\"")
    string(APPEND placings " --place \"$<TARGET_FILE:${target}>\" \"${root}/${folder}\"")
  endwhile()
  if(NOT component STREQUAL "program")
    set(only_on_request EXCLUDE_FROM_ALL)
  endif()
  install(CODE "
    if(POLICY CMP0207)
      cmake_policy(SET CMP0207 NEW)
    endif()
    set(libraries)
    file(GET_RUNTIME_DEPENDENCIES MODULES ${files} RESOLVED_DEPENDENCIES_VAR libraries
         PRE_EXCLUDE_REGEXES [[^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so]] ^ld- ^/usr/lib ^/System)
    execute_process(COMMAND \"${Python3_EXECUTABLE}\" \"${PROJECT_SOURCE_DIR}/tools/bundle.py\"
                    \"${root}/${library_folder}\" \${libraries} ${placings} ${bundle_OPTIONS}
                    COMMAND_ERROR_IS_FATAL ANY)"
          COMPONENT ${component} ${only_on_request})
endfunction()

# A module exports nothing of the static libraries in it, not all of which were built to be shared.
set(LAKELET_MODULE_LINK_OPTIONS $<$<PLATFORM_ID:Linux>:-Wl,--exclude-libs=ALL>)
