#include <widgets/application.hpp>

int main(int argc, char** argv) {
    return vtb::gui::runApplication({argv + 1, argv + argc});
}
