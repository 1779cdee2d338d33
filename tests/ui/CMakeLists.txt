find_package(Qt6 REQUIRED GLOBAL COMPONENTS Test)
add_subdirectory(rig)
add_subdirectory(driver)

parfocal_test(model_tests model parfocal::test_rig)
parfocal_test(window_tests panels parfocal::test_driver)
add_dependencies(model_tests parfocal)
add_dependencies(window_tests parfocal parfocal-gui)

add_executable(screenshots EXCLUDE_FROM_ALL screenshots.cpp)
target_link_libraries(screenshots PRIVATE parfocal::test_driver)
parfocal_compile_quickly(0 screenshots parfocal_test_rig parfocal_test_driver)
