find_package(fmt REQUIRED GLOBAL)
find_package(hwy REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
parfocal_module(image PUBLIC fmt::fmt PRIVATE hwy::hwy hwy::hwy_contrib Threads::Threads)
target_compile_definitions(parfocal_image PRIVATE
  PARFOCAL_VERSION="${PROJECT_VERSION}" PARFOCAL_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
