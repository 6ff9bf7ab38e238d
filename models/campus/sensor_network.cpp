// A simulator of a wireless sensor network that knows nothing of vtb but the protocol of docs/process.md.
// Its argument is a file such as motes.txt.
#include "named_data.hpp"

#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>

namespace campus {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

class Program {
public:
    explicit Program(const std::string& file) {
        std::ifstream in(file);
        if (!in) throw std::runtime_error("cannot read " + file);
        for (std::string line; std::getline(in, line);) {
            if (line.starts_with(byteOrderMark)) line.erase(0, byteOrderMark.size());
            std::istringstream words(line.substr(0, line.find('#')));
            if (std::string kind; words >> kind && !declare(kind, words))
                throw std::runtime_error(file + ": cannot understand '" + line + "'");
        }
    }

    void serve() {
        std::cout.precision(17);
        for (std::string verb; std::cin >> verb && verb != "stop";) {
            std::string name;
            std::string number;
            if (verb == "set") std::cin >> name;
            std::cin >> number;
            if (verb == "set") {
                values_[name] = std::stod(number);
                if (name.ends_with(".ask")) asking_.push_back(name.substr(0, name.rfind('.')));
            } else {
                answer(std::llround(1e9L * std::stold(number)));
            }
        }
    }

private:
    bool declare(const std::string& kind, std::istream& words) {
        std::string name;
        std::string first;
        std::string second;
        if (!(words >> name >> first >> second)) return false;
        if (kind == "mote") network_.addMote(name, std::stod(first), std::stod(second));
        if (kind == "sensor") network_.addSensor(name, first, [this, second] { return values_[second]; });
        if (kind == "consumer") consumers_[name] = {first, second};
        return kind == "mote" || kind == "sensor" || kind == "consumer";
    }

    void answer(Nanoseconds now) {
        network_.radio = {values_["range"], values_["bitrate"], values_["latency"], values_["freshness"]};
        for (const std::string& name : asking_) {
            if (!consumers_.contains(name)) throw std::runtime_error("there is no consumer '" + name + "'");
            network_.request(name, consumers_[name].first, consumers_[name].second, now);
        }
        asking_.clear();
        for (const auto& [consumer, value, delay, hops] : network_.runUntil(now)) {
            std::cout << "set " << consumer << ".value " << value << "\nset " << consumer << ".delay " << delay
                      << " ns\nset " << consumer << ".hops " << hops << '\n';
        }
        std::cout << "set energy " << network_.energy << "\nset cacheHits " << network_.cacheHits << "\nset unanswered "
                  << network_.unanswered << '\n';
        if (network_.nextEvent() >= 0) std::cout << "wake " << network_.nextEvent() << " ns\n";
        std::cout << "done\n" << std::flush;
    }

    Network network_;
    std::map<std::string, double> values_;
    std::map<std::string, std::pair<std::string, std::string>> consumers_;  // their motes, and what they ask for
    std::vector<std::string> asking_;
};

}  // namespace
}  // namespace campus

int main(int argc, char** argv) {
    std::ios::sync_with_stdio(false);
    try {
        if (argc != 2) throw std::runtime_error("give the file that lists the motes");
        campus::Program(argv[1]).serve();
        return 0;
    } catch (const std::exception& error) {
        std::cout << "error " << error.what() << '\n';
        return 1;
    }
}
