vtb_add_bundled_plugin(catalog LIBRARIES nlohmann_json::nlohmann_json PLUGINS scene PACKAGES nlohmann-json3-dev)

# It runs once for a file, and unoptimised it compiles in half the time.
set_source_files_properties(specification.cpp PROPERTIES COMPILE_OPTIONS -O0)
