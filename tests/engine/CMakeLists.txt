add_library(wa_scenario STATIC scenario.cpp)
target_link_libraries(wa_scenario PUBLIC wa_source Qt6::Core PRIVATE wa_nvrtc hwy::hwy)

warpatlas_test(engine_rules SOURCES test_rules.cpp LIBRARIES wa_analysis)
warpatlas_test(engine_simulator SOURCES test_simulator.cpp LIBRARIES wa_scenario)
warpatlas_test(engine_findings SOURCES test_findings.cpp LIBRARIES wa_scenario)
warpatlas_test(engine_prediction SOURCES test_prediction.cpp LIBRARIES wa_scenario)

foreach(vectors avx2 baseline)
  foreach(suite simulator findings prediction)
    add_test(NAME ${vectors}_${suite} COMMAND engine_${suite} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
    set_tests_properties(${vectors}_${suite} PROPERTIES ENVIRONMENT WARPATLAS_TEST_VECTORS=${vectors})
  endforeach()
endforeach()
