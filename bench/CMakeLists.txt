# Programs that time a library in process, where starting `lakelet` would cost more than the work.

add_executable(footer_timer footer_timer.cc)
target_link_libraries(footer_timer PRIVATE lakelet_parquet)
