# Qt's headers take most of the time to compile, so several files of such a library share them. Its twin is
# never built: it gives clang-tidy and editors a compile command for each file.
function(warpatlas_widgets name)
  set_target_properties(${name} PROPERTIES AUTOMOC ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
  get_target_property(sources ${name} SOURCES)
  add_library(${name}_files OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name}_files PRIVATE ${name})
endfunction()

add_library(wa_panel STATIC
  access_table.cpp
  badges.cpp
  board.cpp
  code_editor.cpp
  code_panel.cpp
  colouring_menus.cpp
  controls.cpp
  cuda_highlighter.cpp
  diagram_card.cpp
  diagram_view.cpp
  differences_page.cpp
  drawer.cpp
  editor_line.cpp
  element_page.cpp
  findings_panel.cpp
  gpu_page.cpp
  launch_panel.cpp
  lesson_panel.cpp
  notice_bar.cpp
  playback_bar.cpp
  style.cpp
  sweep_bar.cpp
  text_pages.cpp
  values_panel.cpp
  view_model.cpp)
target_link_libraries(wa_panel PUBLIC wa_figure Qt6::Widgets)
warpatlas_widgets(wa_panel)
