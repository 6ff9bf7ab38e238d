#pragma once

#include <string>

/// Events that the X server of DISPLAY cannot tell from those of a mouse and a keyboard. It is apart from the tests,
/// because X's macros and Qt's names collide.
namespace vtb::test::input {

void movePointer(int x, int y);
/// 1 is the left button, 2 the middle and 3 the right; 4 and 5 turn the wheel.
void setButton(unsigned button, bool down);
/// By X's name, such as "Return" or "Control_L".
void setKey(const std::string& name, bool down);
void typeCharacter(char character);

}  // namespace vtb::test::input
