find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)

# parfocal_test(name folder libraries...): every test under `folder` as one program.
function(parfocal_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE parfocal::test_support ${ARGN})
  parfocal_compile_quickly(0 ${name})
  # Windows on one display would take the keyboard from each other.
  if(parfocal::test_driver IN_LIST ARGN)
    set(lock RESOURCE_LOCK display)
  endif()
  # One cache for all tests, and never the user's: compiling kernels takes most of their time.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} ${lock} ENVIRONMENT PARFOCAL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
      ENVIRONMENT_MODIFICATION PARFOCAL_FIJI=set:none)
endfunction()

parfocal_test(core_tests core hwy::hwy TIFF::TIFF pugixml::pugixml)
parfocal_test(cli_tests app/cli)
target_sources(core_tests PRIVATE main.cpp)
target_sources(cli_tests PRIVATE main.cpp)
add_dependencies(cli_tests parfocal)

if(PARFOCAL_PYTHON)
  file(GLOB scripts CONFIGURE_DEPENDS app/python/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME Python.${name} COMMAND Python::Interpreter -B -m pytest ${script})
    set(variables PYTHONPATH=${PROJECT_BINARY_DIR}/python PARFOCAL_PROGRAM=$<TARGET_FILE:parfocal>
      PARFOCAL_LIBRARY=$<TARGET_FILE:parfocal_c> PARFOCAL_BUILD=${PROJECT_BINARY_DIR} PARFOCAL_CMAKE=${CMAKE_COMMAND}
      PARFOCAL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache PARFOCAL_FIJI=none)
    set_tests_properties(Python.${name} PROPERTIES LABELS python ENVIRONMENT "${variables}")
  endforeach()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(peers)
  endif()
endif()

if(PARFOCAL_GUI)
  add_subdirectory(ui)
endif()
# These are built when they are asked for. The lint keeps them from going stale.
add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(fuzz)
