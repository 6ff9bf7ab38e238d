// The part of Fmu that snapshots use. Boost.Serialization is slow to compile, so it stays in here.
#include "fmu.hpp"

#include <fmt/core.h>
#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <boost/serialization/version.hpp>

#include <sstream>

namespace vtb::fmi {
namespace {

struct SavedFmu {
    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
        archive & origin & step & steps & nominalStep & sentNumbers & sentTexts & ownState;
    }

    double origin = 0;
    double step = 0;
    double steps = 0;
    std::int64_t nominalStep = 0;
    std::vector<double> sentNumbers;  // one of each for every tunable parameter
    std::vector<std::string> sentTexts;
    std::string ownState;
};

}  // namespace
}  // namespace vtb::fmi

BOOST_CLASS_VERSION(vtb::fmi::SavedFmu, 1)

namespace vtb::fmi {

std::string Fmu::identity() const {
    return fmt::format("the FMU {} with the GUID {}", fmu().description.modelName, fmu().description.guid);
}

bool Fmu::saveState(PrivateState& state) {
    SavedFmu saved{origin_, step_, steps_, nominalStep_.ns};
    for (const Tunable& tunable : tunables_) {
        const bool isText = tunable.sent.kind() == Kind::Text;
        saved.sentNumbers.push_back(isText ? 0 : tunable.sent.as<double>());
        saved.sentTexts.push_back(isText ? tunable.sent.as<std::string>() : "");
    }
    saved.ownState = instance_->saveState();
    std::stringbuf bytes;
    boost::archive::binary_oarchive(bytes, boost::archive::no_codecvt) << saved;
    state.program = identity();
    state.bytes = std::move(bytes).str();
    return true;
}

void Fmu::restoreState(const PrivateState& state) {
    if (state.program != identity()) {
        throw Error(fmt::format("its state belongs to {}, but {} is {}", state.program, *file_, identity()));
    }
    SavedFmu saved;
    try {
        std::stringbuf bytes(state.bytes);
        boost::archive::binary_iarchive(bytes, boost::archive::no_codecvt) >> saved;
    } catch (const boost::archive::archive_exception& error) {
        throw Error(fmt::format("its state cannot be read ({}); it was saved by a newer vtb or Boost", error.what()));
    }
    if (saved.sentTexts.size() != tunables_.size())
        throw Error(*file_ + " has other parameters than when it was saved");
    instance_->restoreState(saved.ownState);
    origin_ = saved.origin;
    step_ = saved.step;
    steps_ = saved.steps;
    nominalStep_ = {saved.nominalStep};
    for (std::size_t i = 0; i < tunables_.size(); ++i) {
        const Type& type = tunables_[i].property->member().type();
        std::uint64_t number = 0;
        if (type.kind != Kind::Text) Value(saved.sentNumbers.at(i)).assignTo(type, &number);
        tunables_[i].sent = type.kind == Kind::Text ? Value(saved.sentTexts[i]) : Value::copyOf(type, &number);
    }
    publishWatched();
}

}  // namespace vtb::fmi
