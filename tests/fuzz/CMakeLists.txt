# The libFuzzer targets. They need Clang; `make fuzz` builds and runs them.
add_custom_target(fuzzers)

function(add_fuzzer name source)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/fuzz)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZED_FORMAT="${name}")
  target_link_libraries(fuzz_${name} PRIVATE engine)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

foreach(format parquet orc avro csv json text hivetext opencsv)
  add_fuzzer(${format} file_fuzzer.c)
endforeach()
add_fuzzer(sql sql_fuzzer.c)
add_fuzzer(date_pattern date_pattern_fuzzer.c)
