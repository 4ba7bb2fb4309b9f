# Builds the part of nanoarrow that writes Arrow's IPC format, from its pinned source.

enable_language(C)
set(nanoarrow ${LAKELET_DEPS}/nanoarrow/arrow/src/nanoarrow)
set(flatcc ${LAKELET_DEPS}/nanoarrow/flatcc)

# Its version numbers are left at 0, since nothing here asks for them.
foreach(part MAJOR MINOR PATCH)
  set(NANOARROW_VERSION_${part} 0)
endforeach()
configure_file(${nanoarrow}/nanoarrow_config.h.in
               ${PROJECT_BINARY_DIR}/nanoarrow/nanoarrow/nanoarrow_config.h)

add_library(nanoarrow STATIC
            ${nanoarrow}/common/array.c ${nanoarrow}/common/schema.c ${nanoarrow}/common/utils.c
            ${nanoarrow}/ipc/codecs.c ${nanoarrow}/ipc/decoder.c ${nanoarrow}/ipc/encoder.c
            ${nanoarrow}/ipc/writer.c ${flatcc}/src/runtime/builder.c ${flatcc}/src/runtime/emitter.c
            ${flatcc}/src/runtime/refmap.c ${flatcc}/src/runtime/verifier.c)
target_include_directories(nanoarrow SYSTEM PUBLIC ${nanoarrow}/.. ${PROJECT_BINARY_DIR}/nanoarrow
                           PRIVATE ${flatcc}/include)
# flatcc's pointers are unaligned by design.
target_compile_options(nanoarrow PRIVATE -O1 -w -fno-sanitize=undefined)
