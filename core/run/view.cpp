#include <vtb/database.hpp>
#include <vtb/view.hpp>

namespace vtb {

const View::Frame& View::latest() {
    if ((waiting_.load() & fresh) != 0) reading_ = waiting_.exchange(reading_) & ~fresh;
    wanted_.store(true);
    attention_->store(true);
    return frames_[reading_];
}

void View::rebind(const Database& database) {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
        if (database.find(sources_[i].node) != nullptr) continue;
        try {
            const Property& property = database.property(paths_[i]);
            sources_[i] = {property.owner().id(), property.member().index};
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its node is not there at this time
        }
    }
}

void View::publish(const Database& database, Time time, std::uint64_t events) {
    Frame& frame = frames_[writing_];
    frame.time = time;
    frame.events = events;
    frame.values.resize(sources_.size());
    for (std::size_t i = 0; i < sources_.size(); ++i) {
        Node* const node = database.find(sources_[i].node);
        frame.values[i] =
            node != nullptr ? node->property(node->classInfo().members()[sources_[i].member]).get() : Value();
    }
    writing_ = waiting_.exchange(writing_ | fresh) & ~fresh;
}

}  // namespace vtb
