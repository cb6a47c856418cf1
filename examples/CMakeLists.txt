# Builds the C examples against an installed Keel: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(KeelExamples C)

find_package(Keel 0.1 REQUIRED)
foreach(name scale inspect)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} Keel::keel)
endforeach()
