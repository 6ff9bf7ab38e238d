pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(mongoc REQUIRED IMPORTED_TARGET libmongoc-1.0)
target_link_libraries(test_plugins_database PRIVATE PkgConfig::sqlite3 PkgConfig::mongoc)
