cmake_minimum_required(VERSION 3.25)
project(demo CXX)
find_package(vtb REQUIRED)
vtb_add_plugin(demo SOURCES lag.cpp)
