cmake_minimum_required(VERSION 3.22)
project(own_strategy CXX)

find_package(bubblesim 0.1 REQUIRED)

add_executable(own_strategy main.cpp)
target_link_libraries(own_strategy PRIVATE bubblesim::cli)
