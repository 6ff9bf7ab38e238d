#include "target.hpp"

#include <support.hpp>

#include <vtb/files.hpp>

#include <filesystem>

using namespace vtb;

TEST_CASE("each target accepts its samples") {
    for (const auto& each : fuzz::allTargets()) {
        for (const std::string& sample : each.second.samples()) {
            INFO(each.first, ": ", sample);
            CHECK(test::errorOf([&] { each.second.take(sample); }) == "nothing was thrown");
        }
    }
}

TEST_CASE("each kept input is accepted or refused, as its name says") {
    const fuzz::Targets targets = fuzz::allTargets();
    for (const auto& entry : std::filesystem::recursive_directory_iterator(fuzz::sourceFile("tests/fuzz/inputs"))) {
        if (entry.is_directory()) continue;
        INFO(entry.path().string());
        const auto target = targets.find(entry.path().parent_path().filename());
        if (target == targets.end()) {
            test::skip("the plugins of the target for " + entry.path().string());
            continue;
        }
        const std::string input = readFile(entry.path());
        const bool isAccepted = fuzz::accepts([&] { target->second.take(input); });
        CHECK(entry.path().filename().string().starts_with(isAccepted ? "accepted-" : "refused-"));
    }
}
