#include "support.hpp"

#include <vtb/files.hpp>

#include <filesystem>
#include <regex>

namespace vtb::test {

TEST_CASE("the page imports only files that are served with it") {
    const std::filesystem::path folder = buildFolder() + "/share/vtb/vr";
    const std::regex imported(R"re(^(?:import|export|\}).* from ["']([^"']+)["'])re");
    int imports = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() != ".js") continue;
        std::istringstream text(readFile(entry.path()));
        std::smatch match;
        for (std::string line; std::getline(text, line);) {
            const std::size_t from = line.rfind(" from ");
            if (from == std::string::npos) continue;
            // The lists of three.js are too long for std::regex.
            line.erase(6, from > 6 ? from - 6 : 0);
            if (!std::regex_search(line, match, imported)) continue;
            ++imports;
            CHECK_MESSAGE(exists(entry.path().parent_path() / match.str(1)), entry.path(), ": ", line);
        }
    }
    CHECK(imports > 50);
    CHECK(readFile(folder / "index.html").find("://") == std::string::npos);
    CHECK_CONTAINS(readFile(folder / "three/LICENSE"), "MIT");
}

}  // namespace vtb::test
