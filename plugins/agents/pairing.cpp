#include "gathering.hpp"

#include <vtb/agents/neighbours.hpp>

#include <algorithm>
#include <unordered_map>

namespace vtb::agents {
namespace {

constexpr entities::EntityId nobody = -1;

class Pairing final : public Gathering {
public:
    static void describe(Class<Pairing>& c) {
        c.help("Pairs each willing agent with the nearest that is willing and free, for as long as both stay willing.");
        c.parameter("position", &Pairing::position_, "A vector column").fixed();
        c.parameter("willing", &Pairing::willing_, "A boolean column").fixed().required();
        c.parameter("partner", &Pairing::partner_, "An integer column for the other's id, or -1").fixed().required();
        c.parameter("reach", &Pairing::reach_, "They must be nearer than this to meet").unit("m").above(0);
        c.output("pairs", &Pairing::pairs_, "How many there are");
    }

    void prepare() override {
        System::prepare();
        checkColumn<Vector3>("position", false, "m");
        checkColumn<Flag>("willing", false);
        checkColumn<std::int64_t>("partner", true);
    }

    void begin() override {
        Gathering::begin();
        partners_.clear();
    }
    void end() override { pairs_ = (std::ssize(partners_) - std::ranges::count(partners_, nobody)) / 2; }

private:
    void applyToAll() override {
        std::vector<entities::EntityId> ids;
        for (const entities::Rows& rows : groups()) ids.insert(ids.end(), rows.ids().begin(), rows.ids().end());
        std::vector<Vector3> places;
        std::vector<Flag> willing;
        gather(*position_, places);
        gather(*willing_, willing);
        gather(*partner_, partners_);

        std::unordered_map<entities::EntityId, entities::EntityId> choiceOf;
        for (std::size_t row = 0; row < ids.size(); ++row) {
            if (static_cast<bool>(willing[row]) && partners_[row] != nobody && partners_[row] != ids[row])
                choiceOf.emplace(ids[row], partners_[row]);
        }
        std::vector<std::size_t> free;
        std::vector<Vector3> freePlaces;
        for (std::size_t row = 0; row < ids.size(); ++row) {
            const auto other = choiceOf.find(partners_[row]);
            if (static_cast<bool>(willing[row]) && other != choiceOf.end() && other->second == ids[row]) continue;
            partners_[row] = nobody;
            if (!static_cast<bool>(willing[row])) continue;
            free.push_back(row);
            freePlaces.push_back(places[row]);
        }
        neighbours_.index(freePlaces, *reach_);
        pairUp(ids, free);
        scatter(partners_, *partner_);
    }

    void pairUp(const std::vector<entities::EntityId>& ids, const std::vector<std::size_t>& free) {
        const auto rowOf = [&](std::size_t rank) { return free[neighbours_.indexOf(rank)]; };
        for (std::size_t rank = 0; rank < neighbours_.size(); ++rank) {
            const std::size_t row = rowOf(rank);
            if (partners_[row] != nobody) continue;
            std::pair nearest(std::numeric_limits<double>::infinity(), row);
            neighbours_.around(rank, [&](std::size_t other, const Vector3& /*offset*/, double squared) {
                if (partners_[rowOf(other)] == nobody) nearest = std::min(nearest, {squared, rowOf(other)});
            });
            if (nearest.second == row) continue;
            partners_[row] = ids[nearest.second];
            partners_[nearest.second] = ids[row];
        }
    }

    Parameter<std::string> position_{"Position.at"};
    Parameter<std::string> willing_;
    Parameter<std::string> partner_;
    Parameter<double> reach_{1.5};
    Output<std::int64_t> pairs_;
    std::vector<entities::EntityId> partners_;
    Neighbours neighbours_;
};

}  // namespace

void addPairing(Plugin& plugin) {
    plugin.add<Pairing>("Pairing");
}

}  // namespace vtb::agents
