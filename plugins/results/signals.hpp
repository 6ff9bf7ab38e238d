#pragma once

#include <vtb/type.hpp>

namespace vtb::results {

/// A result file, read back.
struct Signals {
    struct Signal {
        std::string name;
        std::string unit;                ///< Empty if the file gives none.
        Array values;                    ///< One for each time; NaN where it is undefined.
        std::vector<std::string> texts;  ///< Instead, for a signal that is no number.
    };

    std::vector<Time> times;
    std::vector<Signal> signals;
};

/// By its extension: HDF5, VCD, or else a table in CSV.
Signals readSignals(const std::string& file);
Signals readHdf5(const std::string& file);
Signals readVcd(const std::string& file);

}  // namespace vtb::results
