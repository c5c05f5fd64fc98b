# A project of its own, which uses an installed Firesteel.
cmake_minimum_required(VERSION 3.20)
project(firesteel_examples LANGUAGES C)

find_package(firesteel REQUIRED)

add_executable(sql sql.c)
target_link_libraries(sql PRIVATE firesteel::shared)

add_executable(collatz collatz.c)
target_link_libraries(collatz PRIVATE firesteel::static)
