# A script that writes carried_files.cc, which holds FILES, each named from the first of ROOTS that
# it is under.

foreach(file IN LISTS FILES)
  foreach(root IN LISTS ROOTS)
    file(RELATIVE_PATH name ${root} ${file})
    if(NOT name MATCHES "^\\.\\./")
      break()
    endif()
  endforeach()
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "{\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()

file(WRITE carried_files.cc "#include \"jobs/carried_files.h\"
namespace lakelet::jobs {
std::span<const CarriedFile> CarriedFiles() {
  static constexpr CarriedFile kFiles[] = {\n${entries}};
  return kFiles;
}
}
")
