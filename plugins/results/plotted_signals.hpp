#pragma once

#include <vtb/results.hpp>
#include <vtb/results/page.hpp>

namespace vtb::results {

/// What a report keeps of a run's rows.
class PlottedSignals {
public:
    /// It feeds this object, which must outlive the rows.
    std::unique_ptr<ResultWriter> writer();
    /// Signals of one unit share a plot.
    void addTo(Page& page, Time end, const std::vector<Marker>& markers) const;

private:
    class Writer;

    struct Signal {
        std::string name;
        const Member* member;
        std::size_t column;
        std::size_t part;
        Trace trace;
        std::vector<std::string> levels;  ///< The names of a Boolean's, an enumeration's or a text's values.
    };

    static double levelOf(Signal& signal, const void* object);

    std::vector<Signal> signals_;
    std::size_t leftOut_ = 0;
    std::optional<Time> start_;
};

}  // namespace vtb::results
