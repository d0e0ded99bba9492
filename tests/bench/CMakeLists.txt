find_package(benchmark REQUIRED)
add_custom_target(benchmarks)

# warpatlas_benchmark(NAME LIBRARY...) builds NAME.cpp, as part of the target `benchmarks`.
function(warpatlas_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE benchmark::benchmark ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()

warpatlas_benchmark(bench_engine wa_scenario)
warpatlas_benchmark(bench_gpu wa_record_testing)
warpatlas_benchmark(bench_command wa_scene)
add_dependencies(bench_command warpatlas)
warpatlas_benchmark(bench_diagram wa_diagram_testing)
warpatlas_benchmark(bench_prepare wa_record_testing)
warpatlas_benchmark(bench_window wa_window_driver)
