add_executable(dialect_answers answers.cc)
target_compile_options(dialect_answers PRIVATE -O0)
target_link_libraries(dialect_answers PRIVATE lakelet_engine)
