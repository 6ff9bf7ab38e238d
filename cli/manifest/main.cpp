// vtb-manifest LIBRARY MANIFEST: loads a plugin and writes down what it adds, so that vtb need not load it to know.
#include <vtb/atomic_file.hpp>
#include <vtb/runtime.hpp>

#include <cstdio>
#include <filesystem>

int main(int argc, char** argv) {
    try {
        if (argc != 3) throw vtb::Error("usage: vtb-manifest LIBRARY MANIFEST");
        std::vector<std::string> folders = vtb::defaultPluginPath();
        folders.insert(folders.begin(), std::filesystem::absolute(argv[1]).parent_path().string());
        vtb::writeFileAtomically(argv[2], vtb::Runtime(folders).describeLibrary(argv[1]));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
