// For the build: makes an SQLite file anew from a script.
#include <sqlite3.h>

#include <cstdio>
#include <fstream>
#include <sstream>

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fputs("usage: run_sql SCRIPT DATABASE\n", stderr);
        return 2;
    }
    std::ostringstream script;
    script << std::ifstream(argv[1]).rdbuf();
    std::remove(argv[2]);
    sqlite3* database = nullptr;
    const bool done = sqlite3_open(argv[2], &database) == SQLITE_OK &&
                      sqlite3_exec(database, script.str().c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
    if (!done) std::fprintf(stderr, "%s: %s\n", argv[1], sqlite3_errmsg(database));
    sqlite3_close(database);
    return done ? 0 : 1;
}
