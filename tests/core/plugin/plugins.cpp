#include <support.hpp>
#include <vtb/plugins.hpp>
#include <vtb/results.hpp>
#include <vtb/runtime.hpp>

#include <algorithm>
#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {
std::string samples() {
    return buildFolder() + "/tests/core/plugin/samples/plugins";
}
}  // namespace

TEST_CASE("a plugin is loaded on demand after its dependencies") {
    Plugins plugins({samples()});
    CHECK(plugins.extensions(Subcommand::point).front().key == "words");
    CHECK_ERROR(plugins.get("Derived"), "did you mean 'upper.Derived'?");
    CHECK_FALSE(plugins.isLoaded("upper"));
    CHECK_FALSE(plugins.isLoaded("lower"));
    CHECK(plugins.get("upper.Derived")->base()->name() == "lower.Base");
    CHECK(plugins.isLoaded("lower"));
    CHECK(plugins.portKinds().front().name == "lower.Socket");
}

TEST_CASE("asking for an extension loads its plugin") {
    Runtime runtime({samples()});
    CHECK(runtime.extension<Subcommand>("nothing") == nullptr);
    CHECK_FALSE(runtime.isLoaded("upper"));
    CHECK(runtime.extension<Subcommand>("words")->run(runtime, {"a", "b"}) == 2);
}

TEST_CASE("of two plugins with one key the earlier is used, whichever was loaded first") {
    const Scratch earlier;
    for (const char* file : {"/upper.plugin", "/upper.so"}) std::filesystem::copy(samples() + file, earlier.path());
    Plugins plugins({earlier.path(), samples()});
    plugins.load("lower");
    CHECK(plugins.extension<ResultFormat>(".shared")->help == "Upper's");
    CHECK(std::ranges::count(plugins.extensions(ResultFormat::point), ".shared", &PluginManifest::Extension::key) == 1);
}

TEST_CASE("a plugin that cannot be loaded says why") {
    const Scratch scratch;
    scratch.write("absent.plugin", R"(<Plugin name="absent" missing="libabsent-dev"/>)");
    scratch.write("old.plugin", R"(<Plugin name="old" api="0" abi="0" library="old.so"/>)");
    scratch.write("torn.plugin", "<Plug");
    scratch.write("junk.so", "not a library");
    std::filesystem::copy(samples() + "/lower.so", scratch.path("renamed.so"));
    Plugins plugins({scratch.path(), samples()});
    CHECK_ERROR(plugins.get("stale.X"), "it is stale: it was built for plugin API 2");
    CHECK_ERROR(plugins.get("old.X"), "it is stale: it was built for plugin API 0");
    CHECK_ERROR(plugins.get("absent.X"), "install libabsent-dev");
    CHECK_ERROR(plugins.get("torn.X"), "is damaged");
    CHECK_ERROR(plugins.get("junk.X"), "junk.so");
    CHECK_ERROR(plugins.get("renamed.X"), "holds the plugin 'lower'");
    CHECK_ERROR(plugins.get("circular.X"), "circular -> circular");
    CHECK_ERROR(plugins.get("nowhere.Thing"), "the plugin 'nowhere' is not installed");
    CHECK_ERROR(plugins.get("uper.Derived"), "did you mean 'upper.Derived'?");
}

TEST_CASE("an earlier folder of the search path wins") {
    const Scratch scratch;
    std::filesystem::copy(samples() + "/lower.plugin", scratch.path());
    CHECK_ERROR(Plugins({scratch.path(), samples()}).load("upper"), "lower.so is missing");
    CHECK_NOTHROW(Plugins({samples(), scratch.path()}).load("upper"));
}
