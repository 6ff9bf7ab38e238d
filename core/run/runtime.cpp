#include "csv_writer.hpp"
#include "pacing.hpp"
#include "recording.hpp"

#include <vtb/judge.hpp>
#include <vtb/model_building.hpp>
#include <vtb/runtime.hpp>

namespace vtb {

Runtime::Runtime(const std::vector<std::string>& pluginFolders) : Plugins(pluginFolders) {
    addModelClasses(*this);
    add<Recorder>("Recorder");
    add<Pacing>("Pacing");
    add<Judge>("Judge");
    const auto csv = std::make_shared<ResultFormat>(ResultFormat{"Comma-separated values", &openCsvWriter});
    provide({std::string(ResultFormat::point), ".csv", csv->help}, csv);
}

}  // namespace vtb
