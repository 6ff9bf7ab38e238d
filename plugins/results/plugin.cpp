#include "results.hpp"

#include <vtb/plugin.hpp>

VTB_PLUGIN(results, VTB_VERSION, plugin) {
    using namespace vtb;
    for (const char* extension : {".h5", ".hdf5"})
        plugin.provide(extension, ResultFormat{"HDF5, with units", &results::openHdf5});
    plugin.provide(".vcd", ResultFormat{"Value change dump, for waveform viewers", &results::openVcd});
    plugin.provide("--junit FILE", RunOption{"Write the checks for a CI server", &results::attachJunit});
    plugin.provide("--report FILE", RunOption{"Write one HTML file with the verdict, plots and a diagram",
                                              &results::attachReport, true});
    plugin.provide("compare", Subcommand{"Hold a result against a reference", &results::compare});
}
