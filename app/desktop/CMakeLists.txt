add_executable(parfocal-gui WIN32 MACOSX_BUNDLE main.cpp)
target_link_libraries(parfocal-gui PRIVATE parfocal::panels)
