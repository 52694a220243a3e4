// Mutable lookup tables in checkpoints.
#pragma once

#include <string>

#include "suiro/saver.h"

namespace suiro::train {

bool is_mutable_table(Operation op);
/// The table's keys and values, under TensorFlow's names: "<key>-keys" and "<key>-values".
Saveable table_saveable(const std::string& key, Output handle);

}  // namespace suiro::train
