add_library(wa_ptx STATIC alignment.cpp debug_info.cpp debug_types.cpp fused_products.cpp lexer.cpp locations.cpp merged_loads.cpp module.cpp parser.cpp syntax.cpp)
target_link_libraries(wa_ptx PUBLIC wa_launch)
