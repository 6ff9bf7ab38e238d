find_package(OpenSSL QUIET)
vtb_add_bundled_plugin(live
    LIBRARIES Boost::headers nlohmann_json::nlohmann_json OpenSSL::SSL Threads::Threads PLUGINS scene PACKAGES libssl-dev)
if(TARGET vtb_plugin_live)
    target_link_libraries(vtb_plugin_live PUBLIC vtb_plugin_scene)
    # Beast and the JSON library compile in half the time like this. Reading and writing JSON stays fast.
    target_compile_options(vtb_plugin_live PRIVATE -O1)
    set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
