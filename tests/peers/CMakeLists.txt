# The wheel, installed beside other packages in the Python that PARFOCAL_PEERS names.
add_test(NAME Peers.install COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/install.py
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_tests_properties(Peers.install PROPERTIES FIXTURES_SETUP wheel LABELS peers SKIP_RETURN_CODE 77)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME Peers.${name}
    COMMAND sh -c "[ -n \"$PARFOCAL_PEERS\" ] || exit 77; unset CONDA_PREFIX; exec \"$PARFOCAL_PEERS\" -B -m pytest \"$0\"" ${script})
  set_tests_properties(Peers.${name} PROPERTIES FIXTURES_REQUIRED wheel LABELS peers SKIP_RETURN_CODE 77
    ENVIRONMENT "PARFOCAL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache;NAPARI_CONFIG=${CMAKE_CURRENT_BINARY_DIR}/napari.yaml")
endforeach()
set_tests_properties(Peers.test_napari PROPERTIES RESOURCE_LOCK display)
