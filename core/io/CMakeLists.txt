add_subdirectory(bytes)
add_subdirectory(metadata)
include(formats.cmake)

find_package(TIFF 4.5 REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL COMPONENTS Crypto)
find_library(HDF5_LIBRARY hdf5 REQUIRED)
# The formats are part of this target, since they use its headers and it calls them.
parfocal_module(io FOLDERS ${format_readers} bioformats imagej_plugin ome planes zarr
  PUBLIC parfocal::io_bytes parfocal::io_metadata PRIVATE OpenSSL::Crypto TIFF::TIFF PNG::PNG ZLIB::ZLIB ${HDF5_LIBRARY})
target_compile_definitions(parfocal_io PRIVATE ZLIB_CONST $<$<PLATFORM_ID:Windows>:H5_BUILT_AS_DYNAMIC_LIB>)
parfocal_publish_formats(parfocal_io)

# The Java class that reads through Bio-Formats is embedded, so that the programs need no file beside them.
find_package(Java 1.8 REQUIRED COMPONENTS Development)
set(server ${CMAKE_CURRENT_SOURCE_DIR}/bioformats/PlaneServer.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes.cpp)
add_custom_command(
  OUTPUT ${classes}
  COMMAND ${Java_JAVAC_EXECUTABLE} -source 8 -target 8 -nowarn -d . ${server}
  COMMAND ${CMAKE_COMMAND} -DFILES=PlaneServer.class -DOUTPUT=${classes} -DHEADER=core/io/bioformats/classes.h
    -DNAMESPACE=parfocal::java -P ${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake
  DEPENDS ${server} ${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake
  VERBATIM)
target_sources(parfocal_io PRIVATE ${classes})
set_source_files_properties(${classes} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# So is the plugin for Fiji, which the programs install.
set(plugin ${CMAKE_CURRENT_SOURCE_DIR}/imagej_plugin)
file(GLOB plugin_sources CONFIGURE_DEPENDS ${plugin}/parfocal/*.java)
set(jar ${CMAKE_CURRENT_BINARY_DIR}/jar.cpp)
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf jar
  COMMAND ${CMAKE_COMMAND} -E make_directory jar
  COMMAND ${CMAKE_COMMAND} -E copy ${plugin}/plugins.config jar
  COMMAND ${Java_JAVAC_EXECUTABLE} -source 8 -target 8 -nowarn -d jar ${plugin_sources}
  COMMAND ${Java_JAR_EXECUTABLE} cf Parfocal_.jar -C jar .
  COMMAND ${CMAKE_COMMAND} -DFILES=Parfocal_.jar -DOUTPUT=${jar} -DHEADER=core/io/imagej_plugin/plugin.h
    -DNAMESPACE=parfocal::imagej -P ${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake
  DEPENDS ${plugin_sources} ${plugin}/plugins.config ${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake
  VERBATIM)
target_sources(parfocal_io PRIVATE ${jar})
set_source_files_properties(${jar} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
