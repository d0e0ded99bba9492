# scripts/fuzz builds these as programs. Any other build only compiles them, so that they stay in step.
option(WARPATLAS_FUZZ "Link the fuzzers with libFuzzer; needs Clang and the fuzz preset's flags" OFF)
add_custom_target(fuzzers)

function(warpatlas_fuzzer name library)
  if(WARPATLAS_FUZZ)
    add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cpp)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

warpatlas_fuzzer(debug_info wa_ptx)
warpatlas_fuzzer(ptx wa_analysis)
warpatlas_fuzzer(recording wa_record)
warpatlas_fuzzer(scene wa_scene)
warpatlas_fuzzer(source wa_source)
warpatlas_fuzzer(worker_message wa_worker)

add_executable(fuzz_seeds fuzz_seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE wa_scene wa_nvrtc)
