cmake_minimum_required(VERSION 3.22)
project(client CXX)

find_package(bubblesim 0.1 REQUIRED)

add_executable(client main.cpp)
target_link_libraries(client PRIVATE bubblesim::cli bubblesim::planners bubblesim::sim)
