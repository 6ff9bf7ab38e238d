#pragma once

#include "campaign.hpp"
#include "run_record.hpp"

#include <vtb/results/page.hpp>

namespace vtb::sweep {

/// The lowest and highest value of each signal over time: among the runs that have passed, and among the others.
class Envelopes {
public:
    explicit Envelopes(const Campaign& campaign);

    void add(const RunRecord& record);
    void addTo(results::Page& page) const;

private:
    const Campaign& campaign_;
    std::array<std::vector<float>, 2> bounds_;  // by whether they have passed; laid out as in a record
};

}  // namespace vtb::sweep
