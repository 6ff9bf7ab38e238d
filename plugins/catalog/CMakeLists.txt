vtb_add_bundled_plugin(catalog LIBRARIES nlohmann_json::nlohmann_json PLUGINS scene PACKAGES nlohmann-json3-dev)

# They run once for a file, and unoptimised they compile in half the time.
set_source_files_properties(specification_reader.cpp specification_writer.cpp PROPERTIES COMPILE_OPTIONS -O0)
