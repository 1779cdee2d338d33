cmake_minimum_required(VERSION 3.16)
project(restore C)

find_package(Parfocal 0.1 REQUIRED)
add_executable(restore restore.c)
target_link_libraries(restore PRIVATE Parfocal::parfocal)
