// The optimiser's passes, in the order that they run. Each keeps every result the same bits.
#pragma once

#include "exec/program.h"

namespace suiro {

/// Works out all that is certain of each value from the feeds' shapes, through loops, stacks and
/// TensorArrays, and computes what depends only on constants and shapes.
void specialize(Program& program);

/// Replaces known values by constants, and drops the branches that those rule out.
void fold_constants(Program& program);

/// Drops the steps that change nothing, such as a product with one or a sum over no axis.
void simplify(Program& program);

/// Computes equal values once. Reads of a variable are equal until something writes to it.
void merge_duplicates(Program& program);

/// Drops the steps, loop variables and stacks on which no result or effect depends.
void remove_dead_steps(Program& program);

/// Moves a bias and an activation into the product, convolution or batch norm that they follow.
void fuse_epilogues(Program& program);

/// Lets a large product add itself to a sum, as the gradient of a weight does in a loop.
void fuse_accumulations(Program& program);

/// Has a product compute only the columns that a slice takes, as the gradient of a recurrent cell's
/// state does when its input needs none.
void narrow_products(Program& program);

/// Keeps one copy of each large folded constant for all the session's plans, and no more than the
/// slice of one that is a view.
void share_constants(Program& program);

/// Lets kernels keep the weights that they rearrange, for as long as those stay the same.
void keep_weights(Program& program);

/// Makes one kernel of each loop that computes with nothing but single numbers.
void fuse_scalar_loops(Program& program);

/// Joins elementwise steps, and the slices and broadcasts that feed them, into single kernels.
void fuse_elementwise(Program& program);

}  // namespace suiro
