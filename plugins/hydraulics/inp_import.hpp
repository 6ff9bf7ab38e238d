#pragma once

#include "inp_text.hpp"
#include "inp_units.hpp"

#include <deque>
#include <unordered_map>

namespace vtb::hydraulics {

/// An element of the model file that is being made.
struct Draft {
    std::string tag;
    std::string name;
    std::string attributes;
    std::vector<Draft> children;

    /// A later value replaces an earlier one.
    Draft& set(std::string_view attribute, std::string_view text);
    Draft& set(std::string_view attribute, double value);
    Draft& set(std::string_view attribute, const std::vector<double>& values, double factor);
    void appendTo(std::string& xml, int depth) const;
};

/// inp_import.cpp reads the options and the network, and inp_controls.cpp what acts on it.
class InpImport {
public:
    explicit InpImport(const std::string& file);
    std::string model() const;

private:
    struct Entry {
        Draft draft;
        const InpLine* line = nullptr;
        std::string_view type;  ///< Such as "TANK", "CV" or "PRV".
        bool hasListedDemand = false;
        std::vector<double> vertices;
    };
    /// In the order of the file.
    struct Roll {
        std::string_view what;
        std::deque<Entry> entries;
        std::unordered_map<std::string_view, Entry*> byId;

        Entry& add(const InpLine& line, std::string_view type, std::string_view className);
        Entry& named(const InpLine& line, std::size_t at) const;
    };

    std::vector<InpLine>& take(const std::string& section);
    void keep(const std::string& section, const InpLine& line) { kept_[section] += std::string(line.text()) + '\n'; }
    void readOptions();
    bool readOption(const InpLine& line);
    void readTimes();
    void readTables();
    void readPoints();
    void readTank(const InpLine& line);
    void readDemands();
    Entry& addLink(const InpLine& line, std::string_view type, std::string_view className);
    void readPipe(const InpLine& line);
    void readPump(const InpLine& line);
    void readValve(const InpLine& line);
    void readEnergy();
    void readMap();
    void setPattern(Draft& draft, const InpLine& line, std::size_t at, bool isDemand) const;
    const Curve& curveNamed(const InpLine& line, std::size_t at) const;

    void readStatus(const InpLine& line);
    void setOrder(Draft& draft, const InpLine& line, std::size_t linkAt, std::size_t valueAt) const;
    void readControl(const InpLine& line);
    void readRules();
    Draft readCondition(const InpLine& line) const;

    std::string file_;
    InpText text_;
    std::vector<std::string> taken_;
    InpUnits units_{1};
    Friction friction_ = Friction::HazenWilliams;
    double weight_ = waterWeight;
    double emitterExponent_ = 0.5;
    double duration_ = 0;
    std::string_view defaultPattern_ = "1";

    Draft network_{"hydraulics.Network", "network"};
    std::map<std::string_view, std::vector<double>> patterns_;
    std::map<std::string_view, Curve> curves_;
    Roll points_{"node"};
    Roll links_{"link"};
    std::vector<Draft> controls_;
    std::map<std::string, std::string> kept_;
};

/// From anywhere in the model that is `depth` groups deep.
std::string pathFrom(int depth, std::string_view group, std::string_view id);

}  // namespace vtb::hydraulics
