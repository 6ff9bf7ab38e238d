cmake_minimum_required(VERSION 3.25)
project(released CXX)
find_package(vtb 1.0 REQUIRED)
enable_testing()

vtb_add_plugin(released SOURCES plugin.cpp)
vtb_add_model_test(example example.xml)

add_executable(embedding embedding.cpp)
target_link_libraries(embedding PRIVATE vtb::vtb)
add_test(NAME embedding COMMAND embedding ${PROJECT_SOURCE_DIR}/../model.xml)
