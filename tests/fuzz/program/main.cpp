// The libFuzzer program, which scripts/fuzz runs. VTB_FUZZ_TARGET names the target, and without it they are listed.
// The target's samples are written to the folder VTB_FUZZ_SEEDS, if that is set.
#include "../target.hpp"

#include <vtb/atomic_file.hpp>

#include <cstdio>
#include <cstdlib>

namespace {
vtb::fuzz::Target chosen;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names them
/// The lexer of UDUNITS-2 leaks a few bytes for each text that it refuses.
extern "C" const char* __lsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier)
    return "leak:libudunits2";
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const vtb::fuzz::Targets targets = vtb::fuzz::allTargets();
    const char* const name = std::getenv("VTB_FUZZ_TARGET");
    if (name == nullptr || !targets.contains(name)) {
        for (const auto& [each, target] : targets) std::puts(each.c_str());
        std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    chosen = targets.at(name);
    const char* const seeds = std::getenv("VTB_FUZZ_SEEDS");
    int number = 0;
    for (const std::string& sample : chosen.samples()) {
        // This loads the target's plugins, before libFuzzer looks at what there is to cover.
        try {
            chosen.take(sample);
        } catch (const vtb::Error& error) {
            std::fprintf(stderr, "Its sample %d is refused: %s\n", number, error.what());
        }
        if (seeds != nullptr) vtb::writeFileAtomically(seeds + ("/sample-" + std::to_string(number)), sample);
        ++number;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    vtb::fuzz::accepts([&] { chosen.take({reinterpret_cast<const char*>(data), size}); });
    return 0;
}
// NOLINTEND(readability-identifier-naming)
