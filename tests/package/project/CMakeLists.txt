# A user's project. It asks for no C++ standard, which must come with suiro::suiro.
cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES CXX)

find_package(suiro 0.1 REQUIRED)
add_executable(app app.cc)
target_link_libraries(app PRIVATE suiro::suiro)
