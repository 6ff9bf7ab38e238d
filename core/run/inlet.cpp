#include <vtb/inlet.hpp>
#include <vtb/simulation.hpp>

#include <map>
#include <mutex>

namespace vtb {

struct Inlet::State : std::enable_shared_from_this<State> {
    static constexpr std::size_t mostBytes = std::size_t{64} << 20U;

    struct Tally {
        std::int64_t total = 0;
        std::int64_t posted = 0;
    };
    struct Load {
        std::size_t items = 0;
        std::size_t bytes = 0;
    };

    State(const Node& owner, std::size_t most, std::string method)
        : simulation(Simulation::of(owner)),
          node(&owner),
          prefix(owner.path() + ":"),
          bound(most),
          overflowMethod(std::move(method)) {}

    void add(std::string_view method, Value argument) {
        batch.push_back(Command::call(std::string(prefix).append(method), std::move(argument)));
    }

    // One batch of counts is under way at a time, so that a flood of garbage takes no memory.
    void post() {
        bool counts = false;
        for (auto& [method, tally] : tallies) {
            if (countsUnderWay || tally.posted == tally.total) continue;
            add(method, tally.total - std::exchange(tally.posted, tally.total));
            counts = true;
        }
        if (batch.empty()) return;
        countsUnderWay = countsUnderWay || counts;
        simulation.post(std::exchange(batch, {}),
                        [self = shared_from_this(), load = std::exchange(inBatch, {}),
                         counts](const CommandResult& result) { self->taken(load, counts, result.error); });
    }

    void taken(Load load, bool counts, const std::string& error) {
        if (node != nullptr && !error.empty()) node->log(Severity::Warning, error);
        const std::scoped_lock lock(mutex);
        waiting = {waiting.items - load.items, waiting.bytes - load.bytes};
        countsUnderWay = countsUnderWay && !counts;
        if (counts && node != nullptr) post();
    }

    Simulation& simulation;
    const Node* node;
    std::string prefix;
    std::size_t bound;
    std::string overflowMethod;
    std::mutex mutex;
    std::vector<Command> batch;
    Load inBatch;
    Load waiting;
    std::map<std::string, Tally> tallies;
    bool countsUnderWay = false;
};

Inlet::Inlet(const Node& node, std::size_t bound, std::string overflowMethod)
    : state_(std::make_shared<State>(node, bound, std::move(overflowMethod))) {}

Inlet::~Inlet() {
    state_->node = nullptr;
}

void Inlet::deliver(std::string_view method, Value argument, std::size_t bytes, std::size_t items) {
    State& state = *state_;
    const std::scoped_lock lock(state.mutex);
    if (state.waiting.items >= state.bound || state.waiting.bytes + bytes > State::mostBytes) {
        state.tallies[state.overflowMethod].total += static_cast<std::int64_t>(items);
        return;
    }
    for (State::Load* load : {&state.waiting, &state.inBatch}) *load = {load->items + items, load->bytes + bytes};
    state.add(method, std::move(argument));
}

void Inlet::announce(std::string_view method, Value argument) {
    const std::scoped_lock lock(state_->mutex);
    state_->add(method, std::move(argument));
}

void Inlet::count(const std::string& method, std::int64_t more) {
    const std::scoped_lock lock(state_->mutex);
    if (more != 0) state_->tallies[method].total += more;
}

std::int64_t Inlet::total(const std::string& method) const {
    const std::scoped_lock lock(state_->mutex);
    const auto found = state_->tallies.find(method);
    return found != state_->tallies.end() ? found->second.total : 0;
}

void Inlet::post() {
    const std::scoped_lock lock(state_->mutex);
    state_->post();
}

}  // namespace vtb
