# The library that `stepper.py` preloads. It is not part of what the sanitizers examine.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(stepper MODULE EXCLUDE_FROM_ALL stepper.cc)
  set_target_properties(stepper PROPERTIES
                        COMPILE_OPTIONS "-Wall;-Wextra;-U_FORTIFY_SOURCE" LINK_OPTIONS ""
                        CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(stepper PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(unit_tests stepper)
endif()
