#pragma once

#include <vtb/component.hpp>

namespace vtb {

/// Internal. In a model that holds a Division as it starts, the scheduler runs only a part. The other nodes stay in
/// the database, but are never initialised, stepped or evaluated: they hold what the Division publishes for them.
class Division : public Component {
public:
    virtual bool runsHere(const Node& node) const = 0;
    /// Before time 0, whenever initial values may have changed. Says whether any has, anywhere.
    virtual bool exchangeInitialValues() { return false; }
    /// Tasks have saved, and no feed-through or event has run yet. It is called at least for each instant at which a
    /// task ticks or `advance` reaches its limit.
    virtual void tasksSaved() {}
};

}  // namespace vtb
