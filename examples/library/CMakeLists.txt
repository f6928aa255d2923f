cmake_minimum_required(VERSION 3.16)
project(Poisson C)

find_package(Eddyline 0.1 REQUIRED)
add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE Eddyline::solver)
