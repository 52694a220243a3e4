// Mutable lookup tables in checkpoints.
#pragma once

#include <string>
#include <vector>

#include "suiro/saver.h"

namespace suiro::train {

bool is_mutable_table(Operation op);
/// The key that an imported Saver has for the table, or else its name with no scope.
std::string table_key(Operation table);
/// The graph's variables, and those of its mutable tables that were made to be saved.
std::vector<Saveable> global_saveables(const Graph& graph);
/// Replaces each table's handle by its keys and values, as "<key>-keys" and "<key>-values". Of
/// tables with one key TensorFlow saves only the last, so the others get numbers.
void expand_tables(std::vector<Saveable>& saveables);

}  // namespace suiro::train
