# The reference model steps through every bit, which is too slow without optimisation.
set_source_files_properties(reference.cpp TARGET_DIRECTORY test_plugins_spacewire PROPERTIES COMPILE_OPTIONS -O2)
