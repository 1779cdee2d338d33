add_executable(parfocal-gui WIN32 main.cpp)
target_link_libraries(parfocal-gui PRIVATE parfocal::panels)
parfocal_compile_quickly(1 parfocal-gui)
parfocal_windows_program(parfocal-gui)
