// Adds one of everything that a plugin can add.
#include <vtb/atomic_file.hpp>
#include <vtb/importer.hpp>
#include <vtb/model.hpp>
#include <vtb/plugin.hpp>
#include <vtb/results.hpp>
#include <vtb/runtime.hpp>

namespace {

class RowCounter final : public vtb::ResultWriter {
public:
    explicit RowCounter(std::string file) : file_(std::move(file)) {}
    void begin(std::span<const vtb::ResultColumn> /*columns*/) override {}
    void row(vtb::Time /*time*/, std::span<const void* const> /*values*/) override { ++rows_; }
    void finish() override { vtb::writeFileAtomically(file_, std::to_string(rows_) + " rows"); }

private:
    std::string file_;
    int rows_ = 0;
};

}  // namespace

VTB_PLUGIN(upper, "2.1", plugin, "lower") {
    // find() loads nothing, so this works only if the dependency came first.
    vtb::ClassBuilder derived("upper.Derived", plugin.catalog().find("lower.Base"));
    derived.add(vtb::Role::Output, "out", vtb::typeOf<double>(), "");
    plugin.catalog().add(derived.finish());
    plugin.provide(".toy", vtb::Importer{"A toy", [](const vtb::Importer::Job&) {
                                             return R"(<Model stop="2"><upper.Derived/></Model>)";
                                         }});
    plugin.provide(".shared", vtb::ResultFormat{"Upper's"});
    plugin.provide(".count", vtb::ResultFormat{"Counts rows", [](const std::string& file) {
                                                   return std::make_unique<RowCounter>(file);
                                               }});
    plugin.provide(
        "words", vtb::Subcommand{"Counts its arguments", [](vtb::Runtime&, const std::vector<std::string>& arguments) {
                                     return static_cast<int>(arguments.size());
                                 }});
}
