parfocal_module(test_support PUBLIC parfocal::pipeline GTest::gmock PRIVATE reproc)
target_compile_definitions(parfocal_test_support PUBLIC
  PARFOCAL_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" PARFOCAL_PROGRAM_SUFFIX="${CMAKE_EXECUTABLE_SUFFIX}"
  PARFOCAL_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
