# The OpenCL sources are embedded, so that a program never meets the kernels of another version.
set(embedded prelude.cl roots.h butterflies.h steps.h voxels.cl priors.h prior.cl
  fill.cl line.cl columns.cl rows.cl pointwise.cl toolbox.cl natural.cl textbook.h textbook.cl)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated}
    -DHEADER=kernels/sources.h -DNAMESPACE=parfocal::kernels -P ${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
parfocal_module(kernels)
target_sources(parfocal_kernels PRIVATE ${generated})
