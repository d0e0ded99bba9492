# warpatlas_test(NAME SOURCES ... LIBRARIES ...) adds one Qt Test program. It runs with no display, from
# tests/, and sits beside warpatlas-worker.
function(warpatlas_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  set_target_properties(${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(${name} PRIVATE Qt6::Test ${TEST_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900)
endfunction()

add_subdirectory(engine)
add_subdirectory(source)
add_subdirectory(record)
add_subdirectory(diagram)
add_subdirectory(window)
add_subdirectory(command)
add_subdirectory(bench)
add_subdirectory(fuzz)
