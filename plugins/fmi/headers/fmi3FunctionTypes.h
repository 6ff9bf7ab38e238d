// Sources may include this by its standard name.
#pragma once

#include "fmi3Functions.h"
