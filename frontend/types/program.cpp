#include "frontend/types/program.h"
