#include "../bench.hpp"

#include <boost/signals2/signal.hpp>

namespace bench {

Measurement notifyInSignals2() {
    boost::signals2::signal<void(double)> changed;
    double heard = 0;
    changed.connect([&](double value) { heard = value; });
    return bestWindow([&](int /*window*/) {
        for (int i = 0; i < writesInWindow; ++i) changed(heard + 1);
        return heard;
    });
}

}  // namespace bench
