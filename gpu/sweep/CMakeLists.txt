add_library(wa_sweep STATIC sweep.cpp)
target_link_libraries(wa_sweep PUBLIC wa_record wa_source)
