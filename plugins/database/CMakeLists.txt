pkg_check_modules(sqlite3 QUIET IMPORTED_TARGET sqlite3)
pkg_check_modules(mongoc QUIET IMPORTED_TARGET libmongoc-1.0)
vtb_add_bundled_plugin(database LIBRARIES PkgConfig::sqlite3 PkgConfig::mongoc PLUGINS mediation
    PACKAGES libsqlite3-dev libmongoc-dev)
