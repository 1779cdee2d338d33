find_package(Python 3.10 REQUIRED GLOBAL COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
nanobind_add_module(parfocal_python NB_SUPPRESS_WARNINGS ${sources})
parfocal_publish_headers(parfocal_python)
target_link_libraries(parfocal_python PRIVATE parfocal::job)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)

# The package as it is installed, in build/python.
set(package ${PROJECT_BINARY_DIR}/python/parfocal)
set_target_properties(parfocal_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
file(GLOB scripts CONFIGURE_DEPENDS parfocal/*.py parfocal/*.pyi parfocal/py.typed)
add_custom_target(parfocal_scripts COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${scripts} ${package})
add_dependencies(parfocal_python parfocal_scripts)
install(TARGETS parfocal_python LIBRARY DESTINATION parfocal COMPONENT python EXCLUDE_FROM_ALL)
