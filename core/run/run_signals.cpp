#include "run_signals.hpp"

#include <boost/signals2/signal.hpp>

namespace vtb {

struct RunSignals::Signal : boost::signals2::signal<void(const Notice&)> {};

RunSignals::RunSignals() : signal_(std::make_unique<Signal>()) {}
RunSignals::~RunSignals() = default;

Listener RunSignals::listen(const std::function<void(const Notice&)>& listener) {
    Listener handle;
    handle.connection_ = std::make_shared<boost::signals2::scoped_connection>(signal_->connect(listener));
    return handle;
}

void RunSignals::send(const Notice& notice) {
    (*signal_)(notice);
}

}  // namespace vtb
