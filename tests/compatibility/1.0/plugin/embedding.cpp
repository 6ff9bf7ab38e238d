// A program as it was written against release 1.0. The sum of ../model.xml grows by 1 a second.
#include <vtb/forecast.hpp>
#include <vtb/simulation.hpp>

namespace {

using namespace vtb::literals;

bool goesAsExpected(const std::string& file) {
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, vtb::openModel(runtime, file));
    const auto sum = [&] { return simulation.database().property("sum:out").get().as<double>(); };
    int batches = 0;
    const vtb::Listener listener =
        simulation.onCommands([&](vtb::Time, const std::vector<vtb::Command>&) { ++batches; });
    const std::shared_ptr<vtb::View> view = simulation.view({"sum:out"});

    simulation.keepHistory();
    simulation.runUntil(vtb::Time() + 2_s);
    const vtb::Snapshot snapshot = simulation.snapshot();
    vtb::Forecast forecast(simulation, {vtb::Command::set("rate:value", 2.0)}, vtb::Time() + 4_s, {{"sum:out"}, 1_s});
    simulation.post(vtb::Command::set("rate:value", "3"));
    simulation.runUntil(vtb::Time() + 4_s);
    bool good = sum() == 8 && batches == 1 && forecast.wait().columns.at(0).back().as<double>() == 6;

    simulation.rewind(vtb::Time() + 3_s);
    good = good && sum() == 5;
    simulation.restore(vtb::Snapshot::parse(snapshot.bytes(), "snapshot"));
    const vtb::View::Frame& frame = view->latest();
    simulation.finish();
    return good && sum() == 2 && frame.values.size() == 1;
}

}  // namespace

int main(int count, char** arguments) {
    return count == 2 && goesAsExpected(arguments[1]) ? 0 : 1;
}
