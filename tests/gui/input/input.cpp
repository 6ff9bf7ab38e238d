#include "input.hpp"

#include <X11/XKBlib.h>
#include <X11/extensions/XTest.h>

namespace vtb::test::input {
namespace {

Display* display() {
    static Display* const opened = XOpenDisplay(nullptr);
    return opened;
}

void setSymbol(KeySym symbol, bool down) {
    XTestFakeKeyEvent(display(), XKeysymToKeycode(display(), symbol), down ? True : False, CurrentTime);
    XSync(display(), False);
}

}  // namespace

void movePointer(int x, int y) {
    XTestFakeMotionEvent(display(), 0, x, y, CurrentTime);
    XSync(display(), False);
}

void setButton(unsigned button, bool down) {
    XTestFakeButtonEvent(display(), button, down ? True : False, CurrentTime);
    XSync(display(), False);
}

void setKey(const std::string& name, bool down) {
    setSymbol(XStringToKeysym(name.c_str()), down);
}

void typeCharacter(char character) {
    const KeySym symbol = static_cast<unsigned char>(character);
    const bool shifted = XkbKeycodeToKeysym(display(), XKeysymToKeycode(display(), symbol), 0, 0) != symbol;
    if (shifted) setKey("Shift_L", true);
    setSymbol(symbol, true);
    setSymbol(symbol, false);
    if (shifted) setKey("Shift_L", false);
}

}  // namespace vtb::test::input
