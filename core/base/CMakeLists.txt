find_package(fmt REQUIRED GLOBAL)
find_package(hwy REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
find_package(reproc REQUIRED GLOBAL)
parfocal_module(base PUBLIC fmt::fmt PRIVATE hwy::hwy hwy::hwy_contrib reproc Threads::Threads)
target_compile_definitions(parfocal_base PRIVATE
  PARFOCAL_VERSION="${PROJECT_VERSION}" PARFOCAL_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(MINGW)
  # For mingw_threads.cpp. Only a static C++ runtime's calls can be redirected.
  target_link_options(parfocal_base INTERFACE
    -static-libstdc++ -static-libgcc LINKER:--wrap=__gthr_win32_create,--undefined=__wrap___gthr_win32_create)
endif()
