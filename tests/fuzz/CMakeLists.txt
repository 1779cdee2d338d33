# Only Clang has libFuzzer: see the preset "fuzz". Elsewhere it is compiled, so that it cannot go stale.
if(PARFOCAL_SANITIZERS MATCHES fuzzer)
  add_executable(open_fuzzer open_fuzzer.cpp)
  target_link_options(open_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(open_fuzzer OBJECT open_fuzzer.cpp)
endif()
target_link_libraries(open_fuzzer PRIVATE parfocal::io)
