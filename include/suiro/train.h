// Everything for training: variables, optimizers, learning-rate schedules, clipping and averages.
#pragma once

#include "suiro/clip.h"
#include "suiro/moving_average.h"
#include "suiro/optimizers.h"
#include "suiro/saver.h"
#include "suiro/schedules.h"
#include "suiro/variable.h"
