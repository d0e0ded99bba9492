add_library(wa_worker_process STATIC process_transport.cpp)
target_link_libraries(wa_worker_process PUBLIC wa_worker Qt6::Core)
add_dependencies(wa_worker_process warpatlas-worker)
